import type { Answer } from '../../broker/flags/flag-record.js';
import { namePaths } from '../../broker/flags/name-paths.js';
import type { GateRun } from '../../broker/gates/gate-runs.js';
import type { Broker } from '../../broker/store/broker.js';
import { type StepTests, testsOfRun } from '../../broker/tests/run-tests.js';
import { withoutSecret } from '../../git/content/secrets.js';
import { CUTS } from '../../protocol/limits.js';

/** One step's report on the tip, and on the tip with the candidate. */
export interface Comparison {
  step: string;
  before: GateRun;
  after: GateRun;
}

interface Dropped {
  name: string;
  how: 'missing' | 'skipped';
  run: GateRun;
}

function reportOf(broker: Broker, run: GateRun, step: string): Extract<StepTests, { state: 'read' }> | string {
  const report = testsOfRun(broker, run).find((one) => one.step === step);
  if (report?.state === 'read') return report;
  return `Step ${step} has no readable report in ${run.id}: ${report?.why ?? `the gate run is ${run.state}`}.`;
}

/** The tests that no longer run, or why that is not known. */
function compare(broker: Broker, { step, before, after }: Comparison): Dropped[] | string {
  const [was, is] = [reportOf(broker, before, step), reportOf(broker, after, step)];
  if (typeof is === 'string') return is;
  if (typeof was === 'string') return was;
  const [ran, skipped] = [new Set([...is.passed, ...is.failed]), new Set(is.skipped)];
  return was.passed
    .filter((name) => !ran.has(name))
    .map((name) => ({ name, how: skipped.has(name) ? 'skipped' : 'missing', run: after }));
}

/** Only so many are shown, so only so many need searching for secrets. */
async function safeToShow(texts: string[]): Promise<string[]> {
  return [
    ...(await Promise.all(texts.slice(0, CUTS.listedPaths).map(withoutSecret))),
    ...texts.slice(CUTS.listedPaths),
  ];
}

/** `deleted` are the files under `testPaths` that the round deletes. */
export async function droppedAnswer(broker: Broker, deleted: string[], comparisons: Comparison[]): Promise<Answer> {
  const results = comparisons.map((comparison) => compare(broker, comparison));
  const dropped = results.flatMap((result) => (typeof result === 'string' ? [] : result));
  if (deleted.length === 0 && dropped.length === 0) {
    const problem = results.find((result) => typeof result === 'string');
    return problem ? { state: 'unanswered', message: await withoutSecret(problem) } : { state: 'clear' };
  }
  const [paths, names] = [await safeToShow(deleted), await safeToShow(dropped.map(({ name }) => name))];
  const sentences = [
    paths.length > 0 && `It deletes ${namePaths(paths)}.`,
    names.length > 0 && `What passed on its base is now missing or skipped: ${namePaths(names)}.`,
  ];
  return {
    state: 'raised',
    paths,
    message: sentences.filter(Boolean).join(' '),
    evidence: [...paths.map((path) => `deleted: ${path}`), ...dropped.map(({ how }, at) => `${how}: ${names[at]}`)],
    run: dropped[0]?.run.id,
  };
}
