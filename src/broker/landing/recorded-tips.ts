import type { CommitId } from '../../protocol/ids.js';
import type { Broker } from '../store/broker.js';

/**
 * The commits that the record needs and that no branch may lead to: each recorded tip, which `reconcile` can put back,
 * and each tip that a branch has drifted from, whose history holds landings.
 */
export function recordedTips(broker: Broker, project: string): CommitId[] {
  const sql = `SELECT tip FROM (SELECT tip FROM branches WHERE project = ? UNION
    SELECT body ->> 'recorded' FROM events WHERE kind = 'branch.drifted' AND body ->> 'project' = ? AND seq > (
      SELECT coalesce(max(seq), 0) FROM events WHERE kind = 'project.removed' AND subject = ?)) WHERE tip NOT NULL`;
  return broker.column(sql, project, project, project);
}
