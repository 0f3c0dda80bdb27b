import type { GateRunId, LandingId } from '../../protocol/ids.js';
import type { Broker } from '../store/broker.js';
import { LATEST_NEWS } from '../tasks/task-news.js';
import type { Landing } from './landings.js';

export function branchesWithQueue(broker: Broker, project: string): string[] {
  const sql = `SELECT branch FROM branches WHERE project = ? AND EXISTS (
    SELECT 1 FROM landings WHERE project = branches.project AND branch = branches.branch AND endedSeq IS NULL)`;
  return broker.column(sql, project);
}

/** For each of the branch's queued landings, the place in the trail of the latest event that bears on it. */
export function newsOfQueue(broker: Broker, project: string, branch: string): { id: LandingId; news: number }[] {
  const sql = `SELECT landings.id, ${LATEST_NEWS} AS news FROM landings JOIN candidates ON candidates.id = candidate
    WHERE project = ? AND branch = ? AND endedSeq IS NULL`;
  return broker.all(sql, project, branch);
}

/** Shows which run is testing each of the branch's landings. Those that are not named are only queued. */
export function showGating(broker: Broker, project: string, branch: string, runs: Map<LandingId, GateRunId>): void {
  const gating =
    'SELECT id, gateRun FROM landings WHERE project = ? AND branch = ? AND endedSeq IS NULL AND gateRun NOT NULL';
  const shown = new Map(broker.all<Landing>(gating, project, branch).map(({ id, gateRun }) => [id, gateRun]));
  const changed = [...new Set([...shown.keys(), ...runs.keys()])].filter((id) => shown.get(id) !== runs.get(id));
  if (changed.length === 0) return;
  const sql = 'UPDATE landings SET state = ?, gateRun = ? WHERE id = ? AND endedSeq IS NULL';
  broker.atomically(() => {
    for (const id of changed) broker.run(sql, runs.has(id) ? 'gating' : 'queued', runs.get(id), id);
  });
  broker.changes.announce(changed);
}
