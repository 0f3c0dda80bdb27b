import { setTimeout as sleep } from 'node:timers/promises';
import type { GateOutcome } from '../../gate/gate-job.js';
import { readGateLog } from '../../gate/gate-log.js';
import { inParts } from '../../gate/reports/test-lists.js';
import type { Call, Output } from '../../protocol/client.js';
import type { Home } from '../../protocol/home.js';
import { Refusal } from '../../protocol/refusal.js';

const BEAT_MS = 500;
/** JSON may spell a byte with six, and a request must stay under the service's limit. */
const PART_BYTES = 128 * 1024;

export type ClaimedJob = Output<'claim_gate'>;

/** A worker's line to the service for one run: it streams the log, which also keeps the claim alive, and reports. */
export class ClaimedGateRun {
  readonly #call: Call;
  readonly #home: Home;
  readonly #job: ClaimedJob;
  #sent = 0;
  #part = 0;

  constructor(call: Call, home: Home, job: ClaimedJob) {
    this.#call = call;
    this.#home = home;
    this.#job = job;
  }

  /** Does the work and reports its outcome. If the claim is lost, this stops the work and then rejects. */
  async carryOut(work: (cancel: AbortSignal) => Promise<GateOutcome>, stopping: AbortSignal): Promise<GateOutcome> {
    const [cancel, finished] = [new AbortController(), new AbortController()];
    const stop = (): void => cancel.abort();
    stopping.addEventListener('abort', stop);
    if (stopping.aborted) stop();
    const working = work(cancel.signal).finally(() => finished.abort());
    try {
      // The pass that begins after the work has ended sends the end of the log.
      for (let last = false; !last; ) {
        await sleep(BEAT_MS, undefined, { signal: finished.signal }).catch(() => {});
        last = finished.signal.aborted;
        await this.#sendLog(stop);
      }
    } finally {
      stopping.removeEventListener('abort', stop);
      stop();
      await working;
    }
    const outcome = await working;
    await this.#report(outcome);
    return outcome;
  }

  async #sendLog(stop: () => void): Promise<void> {
    const { run, commit, claim } = this.#job;
    for (let atEnd = false; !atEnd; ) {
      const page = await readGateLog(this.#home, run, this.#sent, PART_BYTES);
      const input = { run, commit, claim, text: page.text, part: this.#part++ };
      if ((await this.#insist((signal) => this.#call('append_gate_log', input, { signal }))).stop) stop();
      this.#sent = page.offset;
      atEnd = page.atEnd;
    }
  }

  async #report({ state, steps, failedStep, logTail, reports = [] }: GateOutcome): Promise<void> {
    const { run, commit, claim } = this.#job;
    for (const part of reports.flatMap(inParts))
      await this.#insist((signal) => this.#call('report_tests', { run, commit, claim, ...part }, { signal }));
    // The service has the log, but not always the reason for a run that never reached its steps.
    const log = (steps.length === 0 && state !== 'cancelled' && logTail) || undefined;
    const input = { run, commit, claim, state, steps, failedStep: failedStep ?? undefined, log };
    await this.#insist((signal) => this.#call('report_gate', input, { signal }));
  }

  /** Tries until the service answers, or has been away for so long that the claim has lapsed. */
  async #insist<Result>(attempt: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const { silenceSeconds } = this.#job;
    const lapsed = AbortSignal.timeout(Math.ceil(silenceSeconds * 1000));
    while (!lapsed.aborted) {
      try {
        return await attempt(lapsed);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        await sleep(BEAT_MS);
      }
    }
    throw new Error(`The service has not answered for ${silenceSeconds} s.`);
  }
}
