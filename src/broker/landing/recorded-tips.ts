import type { CommitId } from '../../protocol/ids.js';
import type { Broker } from '../store/broker.js';
import { type Branch, branchEvent, saveBranch } from './branches.js';
import type { Lock } from './lock.js';

type TipCause = 'adopted' | 'created' | 'landed' | 'accepted';

/** Records where the branch now is. `seq` is the event that explains the move. */
export function moveTip({ broker }: Lock, branch: Branch, tip: CommitId | null, cause: TipCause, seq: number): void {
  const epoch = branch.epoch + (cause === 'landed' ? 0 : 1);
  saveBranch(broker, { ...branch, tip, redTip: 0, epoch, movedSeq: seq });
  if (tip) broker.insert('tips', { project: branch.project, branch: branch.branch, commit: tip, cause });
}

/** Takes a branch that has just become protected as it is. */
export function adoptBranch(lock: Lock, actor: string, branch: Branch, tip: CommitId | null): void {
  if (branch.tip === tip) return;
  const seq = branchEvent(lock.broker, 'branch.adopted', actor, branch, { commit: tip });
  moveTip(lock, { ...branch, drifted: 0 }, tip, 'adopted', seq);
}

export function hasBeenTip(broker: Broker, project: string, commit: CommitId): boolean {
  return !!broker.one('SELECT 1 FROM tips WHERE project = ? AND "commit" = ?', project, commit);
}

/** Whether a protected branch may be started at this commit. */
export function mayStartAt(broker: Broker, project: string, commit: CommitId): boolean {
  const hasHadTip = broker.one('SELECT 1 FROM tips WHERE project = ? LIMIT 1', project);
  return !hasHadTip || hasBeenTip(broker, project, commit);
}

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
