import { countTests } from '../../protocol/test-counts.js';
import type { StepReport, TestResult } from '../../protocol/test-results.js';
import type { StepResult } from '../../protocol/views.js';
import type { GateRun } from '../gates/gate-runs.js';
import type { Broker } from '../store/broker.js';
import { expireReportsAt } from './expire-reports.js';
import { AT_PLACE, type StoredReport, type TestPlace } from './test-reports.js';

/** A name is stored once, however many reports hold it. */
function idsOf(broker: Broker, { project, job, step }: TestPlace, tests: TestResult[], report: number): number[] {
  const sql = `INSERT INTO tests (project, job, step, name, firstReport, lastReport) VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET lastReport = excluded.lastReport RETURNING id`;
  return tests.flatMap(({ name }) => broker.column<number>(sql, project, job, step, name, report, report));
}

/** A failure is flaky once the same test has passed on the same inputs, before or after. */
function markFlakes(broker: Broker, { project, job, step, inputs }: StoredReport): void {
  const alike = `FROM test_reports WHERE ${AT_PLACE} AND inputs = ?`;
  const sql = `UPDATE test_failures SET flaky = 1 WHERE NOT flaky AND report IN (SELECT seq ${alike})
    AND test IN (SELECT value FROM (SELECT passed ${alike}), json_each(passed))`;
  broker.run(sql, project, job, step, inputs, project, job, step, inputs);
}

function recordReport(broker: Broker, run: GateRun, { step, tests, problem }: StepReport): void {
  const place = { project: run.project, job: run.job ?? '', step };
  const { passed, failed } = countTests(tests);
  const about = { run: run.id, inputs: [run.tree, run.digest], problem: problem?.state, why: problem?.why };
  const report = broker.insert<StoredReport>('test_reports', { ...place, ...about, ran: passed + failed });
  const ids = idsOf(broker, place, tests, report.seq);
  const idsThat = (state: TestResult['state']): number[] => ids.filter((_, index) => tests[index]?.state === state);
  const lists = 'UPDATE test_reports SET passed = ?, skipped = ? WHERE seq = ?';
  broker.run(lists, idsThat('passed'), idsThat('skipped'), report.seq);
  for (const [index, { state, flaky = false, message }] of tests.entries()) {
    if (state !== 'failed' && !flaky) continue;
    const failure = [report.seq, ids[index], state === 'passed', flaky, message];
    broker.run('INSERT INTO test_failures VALUES (?, ?, ?, ?, ?)', ...failure);
  }
  markFlakes(broker, report);
  expireReportsAt(broker, place);
}

/** Stores what the steps of a gate run said of their tests. Gives the steps, each with its counts. */
export function recordTests(broker: Broker, run: GateRun, steps: StepResult[], reports: StepReport[]): StepResult[] {
  for (const report of reports) recordReport(broker, run, report);
  return steps.map((step) => {
    const report = reports.find((one) => one.step === step.name);
    if (!report) return step;
    return report.problem ? { ...step, reportProblem: report.problem } : { ...step, tests: countTests(report.tests) };
  });
}
