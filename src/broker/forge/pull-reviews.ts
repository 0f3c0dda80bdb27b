import type { CommitId, TaskId } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import { lapseVerdicts } from '../authority/lapse-approvals.js';
import type { Lock } from '../landing/lock.js';
import { giveVerdict } from '../reviews/give-verdict.js';
import { type Verdict, verdictsOf } from '../reviews/verdicts.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { advanceTask } from '../tasks/advance-task.js';
import { latestRound } from '../tasks/candidates.js';
import { taskById } from '../tasks/tasks.js';
import type { Visitor } from './accounts.js';

/** A review at the forge that says yes or no, or did until it was dismissed. */
export interface ForgeReview {
  id: number;
  by: Visitor;
  says: 'approve' | 'changes' | 'dismissed';
  commit: CommitId | null;
  body: string;
  /** In milliseconds, of which a forge gives whole seconds. */
  at: number;
}

export function isTaken(broker: Broker, task: TaskId, { id }: ForgeReview): boolean {
  return !!broker.one('SELECT 1 FROM pull_reviews WHERE task = ? AND review = ?', task, id);
}

/** The last verdict that the person gave on the task, and whether they gave it at the forge. */
function lastWordOf(broker: Broker, task: TaskId, person: string): (Verdict & { atForge: boolean }) | undefined {
  const last = verdictsOf(broker, task).findLast(({ instance, carriedFrom }) => instance === person && !carriedFrom);
  const sql = 'SELECT 1 FROM pull_reviews WHERE task = ? AND verdict = ?';
  return last && { ...last, atForge: !!broker.one(sql, task, last.seq) };
}

/** Makes the review the person's verdict, if it is of the latest round's commit and they have not spoken here since. */
export function takeReview(lock: Lock, person: Instance, id: TaskId, review: ForgeReview): void {
  const { broker } = lock;
  const task = taskById(broker, id);
  const round = latestRound(broker, task);
  const { says: verdict } = review;
  if (verdict === 'dismissed' || task.state !== 'open' || round.commit !== review.commit) return;
  const last = lastWordOf(broker, id, person.name);
  if (last && !last.atForge && Date.parse(last.at) >= review.at + 1000) return;
  const words = review.body.trim().slice(0, LIMITS.textLength);
  const reason = words || (verdict === 'changes' ? 'See the review on the pull request.' : undefined);
  broker.atomically(() => {
    const { seq } = giveVerdict(lock, person, { candidate: round.id, verdict, reason, comments: [] });
    broker.run('INSERT INTO pull_reviews VALUES (?, ?, ?)', id, review.id, seq);
  });
}

/** Whether the person's approval of the task rests on a review at the forge. */
export function approvesAtForge(broker: Broker, task: TaskId, person: string): boolean {
  const last = lastWordOf(broker, task, person);
  const inForce = verdictsOf(broker, task).findLast(({ instance }) => instance === person);
  return !!last?.atForge && last.verdict === 'approve' && !inForce?.lapsed;
}

/** A request for changes is not lifted this way: anyone who can write at the forge can dismiss a review there. */
export function withdrawApproval({ broker }: Lock, actor: string, task: TaskId, person: string): void {
  broker.atomically(() => {
    if (!approvesAtForge(broker, task, person)) return;
    lapseVerdicts(broker, actor, person, task);
    advanceTask(broker, task);
  });
}
