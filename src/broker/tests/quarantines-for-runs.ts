import { SERVICE } from '../../protocol/ids.js';
import type { StepQuarantine } from '../../protocol/test-results.js';
import type { GateRun } from '../gates/gate-runs.js';
import { IN_FORCE } from '../gates/lapsed-greens.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { AT_PLACE, OF_LANDED_WORK } from './test-reports.js';

/** A landing that skipped the gate may have removed tests, so no report from before one counts. */
function testsLastRun(broker: Broker, run: GateRun, step: string): number {
  const sql = `SELECT ran FROM test_reports WHERE ${AT_PLACE} AND problem IS NULL AND ${OF_LANDED_WORK}
    AND EXISTS (SELECT 1 FROM gate_runs WHERE id = run AND branch = ? AND endedSeq > (
      SELECT coalesce(max(landings.endedSeq), 0) FROM decisions JOIN landings ON landings.decision = decisions.id
      WHERE waiveGate NOT NULL AND landings.state = 'landed' AND landings.project = ? AND landings.branch = ?))
    ORDER BY seq DESC LIMIT 1`;
  const { project, job, branch } = run;
  return broker.column<number>(sql, project, job ?? '', step, branch, project, branch)[0] ?? 0;
}

/** The quarantines on which a gate run that starts now may rely. */
export function quarantinesFor(broker: Broker, run: GateRun): StepQuarantine[] {
  return run.stepNames.flatMap((step) => {
    const sql = `SELECT test AS name, seq AS quarantine FROM quarantines WHERE ${AT_PLACE} AND ${IN_FORCE}`;
    const tests = broker.all<StepQuarantine['tests'][number]>(sql, run.project, run.job ?? '', step, now());
    return tests.length > 0 ? { step, tests, leastRun: testsLastRun(broker, run, step) } : [];
  });
}

/** Notes that the gate run would have been red without these. */
export function relyOn(broker: Broker, { id: run, project }: GateRun, quarantines: number[]): void {
  if (quarantines.length > 0) appendEvent(broker, 'test.excused', SERVICE, run, { project, quarantines });
  for (const quarantine of quarantines) broker.run('INSERT INTO relied_quarantines VALUES (?, ?)', run, quarantine);
}
