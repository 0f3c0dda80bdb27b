import type { GateRunId } from '../../protocol/ids.js';
import type { ReportProblem } from '../../protocol/test-results.js';

/** Where a test runs. The plain steps have the job ''. */
export interface TestPlace {
  project: string;
  job: string;
  step: string;
}

/** One step's report in one gate run. The lists are JSON, of the ids in `tests`; failures have a table of their own. */
export interface StoredReport extends TestPlace {
  seq: number;
  run: GateRunId;
  /** The gate run's tree and digest. Runs for which these are equal saw the same files, under the same definition. */
  inputs: string[];
  problem: ReportProblem['state'] | null;
  why: string | null;
  passed: string;
  skipped: string;
  ran: number;
}

export const AT_PLACE = 'project = ? AND job = ? AND step = ?';

/** Of a row of `test_reports`: its gate run was green, on a tip, or made or reused for the round in which a task landed. */
export const OF_LANDED_WORK = `EXISTS (SELECT 1 FROM gate_runs AS runs
  LEFT JOIN candidate_runs AS reused ON reused.run = runs.id
  LEFT JOIN candidates ON candidates.id IN (runs.candidate, reused.candidate) LEFT JOIN tasks ON tasks.id = candidates.task
  WHERE runs.id = test_reports.run AND runs.state = 'green' AND runs.purpose IN ('landing', 'early', 'tip', 'try')
    AND (runs.candidate IS NULL OR tasks.candidate = candidates.id AND tasks.state = 'landed'))`;
