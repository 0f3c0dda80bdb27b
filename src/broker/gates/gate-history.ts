import type { GateRunId } from '../../protocol/ids.js';
import { notFound } from '../../protocol/refusal.js';
import type { Broker } from '../store/broker.js';
import type { GateRun } from './gate-runs.js';

export function gateRunById(broker: Broker, id: GateRunId): GateRun {
  return broker.one('SELECT * FROM gate_runs WHERE id = ?', id) ?? notFound('gate run', id);
}

export function hasFailed({ state }: Pick<GateRun, 'state'>): boolean {
  return state === 'red' || state === 'timeout';
}

const TIMED_RUNS = 21;
const WATCHED_RUNS = 500;

/** The median length of the project's recent green runs: of one job, of the plain steps (null), or of any. */
export function usualGateSeconds(broker: Broker, project: string, job?: string | null): number | null {
  const sql = `SELECT startedAt, endedAt FROM gate_runs WHERE project = ? AND job IS ? AND state = 'green'
    ORDER BY seq DESC LIMIT ?`;
  const runs =
    job === undefined
      ? gateRunsIn(broker, project, 'green', TIMED_RUNS)
      : broker.all<GateRun>(sql, project, job, TIMED_RUNS);
  const lengths = runs
    .map(({ startedAt, endedAt }) => (Date.parse(String(endedAt)) - Date.parse(String(startedAt))) / 1000)
    .sort((a, b) => a - b);
  return lengths[Math.floor(lengths.length / 2)] ?? null;
}

/** How often each step has passed only on a retry, in the project's recent runs. */
export function flakySteps(broker: Broker, project: string): { step: string; count: number }[] {
  const sql = `SELECT (value ->> 'name') || coalesce(' of job ' || job, '') AS step, count(*) AS count
    FROM (SELECT job, steps FROM gate_runs WHERE project = ? ORDER BY seq DESC LIMIT ?), json_each(steps)
    WHERE value ->> 'state' = 'flaky' GROUP BY step ORDER BY count DESC, step`;
  return broker.all(sql, project, WATCHED_RUNS);
}

export function gateRunsIn(broker: Broker, project: string, state: GateRun['state'], limit = -1): GateRun[] {
  return broker.all(
    'SELECT * FROM gate_runs WHERE project = ? AND state = ? ORDER BY seq DESC LIMIT ?',
    project,
    state,
    limit,
  );
}
