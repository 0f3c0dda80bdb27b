import type { ReportProblem } from '../../protocol/test-results.js';
import type { GateRun } from '../gates/gate-runs.js';
import type { Broker } from '../store/broker.js';
import type { StoredReport } from './test-reports.js';

/** A test that passed on a retry has passed. Names are unique within a step. */
export type StepTests = { step: string } & (
  | { state: 'read'; passed: string[]; failed: string[]; skipped: string[] }
  | ReportProblem
);

const LISTED = 'SELECT name FROM json_each(?) CROSS JOIN tests ON tests.id = value';
const FAILED = 'SELECT name FROM test_failures JOIN tests ON tests.id = test WHERE report = ? AND NOT retried';

/** What each step with a `junit` report said in a gate run, as far as the run got. */
export function testsOfRun(broker: Broker, { id, steps }: GateRun): StepTests[] {
  const reports = broker.all<StoredReport>('SELECT * FROM test_reports WHERE run = ? ORDER BY seq', id);
  const kept = reports.map(({ seq, step, problem, why, passed, skipped }): StepTests => {
    if (problem) return { step, state: problem, why: why ?? '' };
    const names = (list: string): string[] => broker.column(LISTED, list);
    return { step, state: 'read', passed: names(passed), failed: broker.column(FAILED, seq), skipped: names(skipped) };
  });
  const expired = steps
    .filter(({ name, tests, reportProblem }) => (tests ?? reportProblem) && !kept.some(({ step }) => step === name))
    .map(({ name }): StepTests => ({ step: name, state: 'no report', why: 'it is no longer kept' }));
  return [...kept, ...expired];
}
