import type { Broker } from '../store/broker.js';
import { AT_PLACE, OF_LANDED_WORK, type TestPlace } from './test-reports.js';

/** For each step: its newest reports, and beside those the newest of landed work, with which candidates are compared. */
export const KEPT_REPORTS = { newest: 200, landed: 50, idleDays: 180 } as const;

const DAY_MS = 86_400_000;

/** Failures go with their report, and a name with the last report that can hold it. */
function keepAt(broker: Broker, { project, job, step }: TestPlace, newest: number, landed: number): void {
  const place = [project, job, step];
  const latest = (which: string): string =>
    `SELECT seq FROM test_reports WHERE ${AT_PLACE} AND ${which} ORDER BY seq DESC LIMIT ?`;
  const reports = `DELETE FROM test_reports WHERE ${AT_PLACE}
    AND seq NOT IN (${latest('true')}) AND seq NOT IN (${latest(OF_LANDED_WORK)})`;
  if (broker.run(reports, ...place, ...place, newest, ...place, landed) === 0) return;
  const names = `DELETE FROM tests WHERE ${AT_PLACE} AND NOT EXISTS (
    SELECT 1 FROM test_reports WHERE ${AT_PLACE} AND seq BETWEEN firstReport AND lastReport)`;
  broker.run(names, ...place, ...place);
}

export function expireReportsAt(broker: Broker, place: TestPlace): void {
  keepAt(broker, place, KEPT_REPORTS.newest, KEPT_REPORTS.landed);
}

/** Removes the reports of steps that no longer run, such as those that were renamed or whose project was removed. */
export function expireIdleReports(broker: Broker): void {
  const sql = `SELECT test_reports.project, test_reports.job, step FROM test_reports JOIN gate_runs ON gate_runs.id = run
    GROUP BY 1, 2, 3 HAVING max(endedAt) < ?`;
  const since = new Date(Date.now() - KEPT_REPORTS.idleDays * DAY_MS).toISOString();
  for (const place of broker.all<TestPlace>(sql, since)) broker.atomically(() => keepAt(broker, place, 0, 0));
}
