import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export interface Turn {
  work(): Promise<unknown>;
  /** How long it may go on in the background, which must not be charged to the next contender. */
  settleMs?: number;
}

/** Sets a round up, untimed. With no turn, it sits the round out. */
export type Contender = (round: number) => Turn | undefined | Promise<Turn | undefined>;

/** Rounds that are run first and not counted. */
export const WARM_UP = 5;

const SETTLE_MS = 30;

export const run = promisify(execFile);

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.floor((samples.length - 1) * share)] as number;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Each contender's median in milliseconds. They take turns, and each round starts with a different one. */
export async function interleave<Name extends string>(
  rounds: number,
  contenders: Record<Name, Contender>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<Contender>(contenders).map(([name, setUp]) => ({
    name,
    setUp,
    samples: [] as number[],
  }));
  for (let round = 0; round < WARM_UP + rounds; round++) {
    const first = round % entries.length;
    for (const { setUp, samples } of [...entries.slice(first), ...entries.slice(0, first)]) {
      const turn = await setUp(round);
      if (!turn) continue;
      await sleep(SETTLE_MS);
      const milliseconds = await timed(() => turn.work());
      if (round >= WARM_UP) samples.push(milliseconds);
      await sleep(turn.settleMs ?? SETTLE_MS);
    }
  }
  const medians = entries.map(({ name, samples }) => [name, percentile(samples, 0.5)]);
  return Object.fromEntries(medians);
}
