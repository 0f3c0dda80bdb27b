import { setTimeout as sleep } from 'node:timers/promises';
import { percentile, timed } from '../benchmarks/measure.js';
import type { Approved } from '../benchmarks/project.js';
import { approveFiles, type Bench, drain, type Drained, type Gate, runsOf, step } from './drain.js';
import { timeCheckouts } from './job-checkout.js';
import { timeKeys } from './keys.js';
import { bothWays, draw, fileNames, lot, numbered } from './workloads.js';

/** A measurement and the most that it may be, with what it is compared to. */
export interface Row {
  what: string;
  value: number;
  most: number;
  beside: string;
}

const GATE_SECONDS = 2;
const UNIT_SECONDS = 0.25;

const figure = (value: number): string => `${Number(value.toFixed(1))}`;

function describeRuns({ runs }: Drained): string {
  return `${runs.length} gate runs, ${runs.filter(({ state }) => state === 'cancelled').length} of them cancelled`;
}

/** Where the time beyond the steps' own went. */
function overheads({ runs, seconds, runSeconds }: Drained, stepSeconds: number, slots: number): string {
  const extra = percentile(
    runs.map((run) => run.seconds - stepSeconds),
    0.5,
  );
  const idle = 1 - runSeconds / (slots * seconds);
  return `a gate run adds ${Math.round(extra * 1000)} ms to its step, and the slots stand idle for ${Math.round(idle * 100)}%`;
}

async function slots(bench: Bench): Promise<Row[]> {
  const seconds = GATE_SECONDS * bench.stretch;
  const drained = await drain(bench, { slots: 8, steps: [step('test', seconds)] }, fileNames(bench.seed, 100, 5));
  const what = '100 changes, 5 bad, 8 slots: gate durations';
  return [
    {
      what,
      value: drained.seconds / seconds,
      most: 16.5,
      beside: `${describeRuns(drained)}; ${overheads(drained, seconds, 8)}`,
    },
  ];
}

async function batch(bench: Bench): Promise<Row[]> {
  const seconds = GATE_SECONDS * bench.stretch;
  const drained = await drain(bench, { batch: 16, steps: [step('test', seconds)] }, fileNames(bench.seed, 100, 5));
  const what = '100 changes, 5 bad, batches of 16: gate runs';
  return [
    { what, value: drained.runs.length, most: 33, beside: `${figure(drained.seconds / seconds)} gate durations` },
  ];
}

/** A slow change lands first, so that the planner knows how long each job takes. */
async function docs(bench: Bench): Promise<Row[]> {
  const { team, stretch } = bench;
  const gates = bothWays(4, [step('lint', stretch), { ...step('backend', 25 * stretch), paths: ['backend'] }]);
  const land = (work?: Approved): Promise<unknown> =>
    team.mergeGate.call('land_work', { ...(work as Approved), wait: true });
  const measure = async (gate: Gate): Promise<{ ratio: number; slowRuns: number }> => {
    const { project, approved } = await approveFiles(bench, gate, ['backend/1', 'docs/1', 'backend/2', 'docs/2']);
    const slowRuns = async (): Promise<number> =>
      (await runsOf(team, project)).filter(({ job, seconds }) => job === 'backend' || seconds >= 25 * stretch).length;
    await land(approved[0]);
    const alone = await timed(() => land(approved[1]));
    const before = await slowRuns();
    const slow = land(approved[2]);
    await sleep(500 * stretch);
    const behind = await timed(() => land(approved[3]));
    await slow;
    return { ratio: behind / alone, slowRuns: (await slowRuns()) - before };
  };
  const [jobs, paths] = [await measure(gates.jobs), await measure(gates.paths)];
  const what = 'A docs change behind a slow job';
  return [
    { what: `${what}: × its time alone`, value: jobs.ratio, most: 1.5, beside: `${figure(paths.ratio)} with paths` },
    { what: `${what}: runs of that job`, value: jobs.slowRuns, most: 1, beside: `${paths.slowRuns} with paths` },
  ];
}

/** Every package uses `p1`. Their tests take from 1 to 20 units, in even steps. */
async function monorepo(bench: Bench): Promise<Row[]> {
  const { seed, stretch } = bench;
  const steps = numbered(10).map((number) => {
    const seconds = Math.round(1 + ((number - 1) * 19) / 9) * UNIT_SECONDS * stretch;
    return { ...step(`p${number}`, seconds, `p${number}`), paths: [...new Set(['p1', `p${number}`])] };
  });
  const shared = draw(`${seed} shared`, 20, 200);
  const files = fileNames(seed, 200, 10).map(
    (file, index) => `p${shared.includes(index + 1) ? 1 : 2 + (lot(seed, 'package', index) % 9)}/${file}`,
  );
  const gates = bothWays(8, steps);
  const [jobs, paths] = [await drain(bench, gates.jobs, files), await drain(bench, gates.paths, files)];
  const row = (what: string, of: 'medianWait' | 'runSeconds'): Row => ({
    what: `200 changes over 10 packages: ${what}, as a share of that with paths`,
    value: jobs[of] / paths[of],
    most: 1 / 3,
    beside: `${figure(jobs[of])} s against ${figure(paths[of])} s`,
  });
  return [row('median wait', 'medianWait'), row('time in gate runs', 'runSeconds')];
}

async function packages(bench: Bench): Promise<Row[]> {
  const seconds = GATE_SECONDS * bench.stretch;
  const gates = bothWays(
    4,
    numbered(4).map((number) => ({ ...step(`p${number}`, seconds), paths: [`p${number}`] })),
  );
  const files = draw(bench.seed, 24, 24).map((number) => `p${1 + (number % 4)}/${number}`);
  const [jobs, paths] = [await drain(bench, gates.jobs, files), await drain(bench, gates.paths, files)];
  const beside = `${figure(paths.seconds / seconds)} with paths; ${overheads(jobs, seconds, 4)}`;
  return [
    { what: '24 changes over 4 packages, 4 slots: job durations', value: jobs.seconds / seconds, most: 8, beside },
  ];
}

async function keys(): Promise<Row[]> {
  const { ungated, ...keyed } = await timeKeys();
  return Object.entries(keyed).map(([needed, value]) => ({
    what: `Keys for 50 jobs on 100,000 files, with ${needed} of them needed: × a landing with no gate`,
    value: value / ungated,
    most: 2,
    beside: `${figure(value)} ms against ${figure(ungated)} ms`,
  }));
}

async function checkout(): Promise<Row[]> {
  const { job, alone } = await timeCheckouts();
  const what = "A job's checkout of 1,000 files out of 100,000: × the same files alone";
  return [{ what, value: job / alone, most: 2, beside: `${figure(job)} ms against ${figure(alone)} ms` }];
}

export const CASES: Record<string, (bench: Bench) => Promise<Row[]>> = {
  slots,
  batch,
  docs,
  packages,
  monorepo,
  checkout,
  keys,
};
