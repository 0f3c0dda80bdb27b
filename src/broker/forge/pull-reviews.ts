import { type CommitId, SERVICE } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import { lapseVerdicts } from '../authority/lapse-approvals.js';
import type { Lock } from '../landing/lock.js';
import { giveVerdict } from '../reviews/give-verdict.js';
import { latestVerdicts, type Verdict } from '../reviews/verdicts.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { advanceTask } from '../tasks/advance-task.js';
import { type Candidate, latestRound } from '../tasks/candidates.js';
import type { Task } from '../tasks/tasks.js';
import type { Visitor } from './accounts.js';
import { isFromForge, openTaskOfPull, type PullRecord } from './pull-requests.js';

/** A review at the forge that says yes or no, or said yes until it was dismissed. */
export interface ForgeReview {
  id: number;
  by: Visitor;
  says: 'approve' | 'changes' | 'dismissed';
  commit: CommitId | null;
  body: string;
  /** In milliseconds, of which a forge gives whole seconds. */
  at: number;
}

const OF_PULL = 'verdicts.task IN (SELECT task FROM pull_tasks WHERE pull = ?)';

/** The last verdict that the person gave on any task of the pull request. */
function lastWordOf(broker: Broker, { id }: PullRecord, person: string): Verdict | undefined {
  const sql = `SELECT * FROM verdicts WHERE ${OF_PULL} AND instance = ? AND carriedFrom IS NULL ORDER BY seq DESC`;
  return broker.one(sql, id, person);
}

/**
 * Whether the review has yet to become a verdict on this round. An approval becomes one only once. A request for changes
 * that was seen before its commit becomes one again, on that commit's round.
 */
export function isUntaken(broker: Broker, pull: PullRecord, round: Candidate, review: ForgeReview): boolean {
  const sql = `SELECT "commit" FROM verdicts JOIN pull_reviews ON pull_reviews.verdict = seq
    JOIN candidates ON candidates.id = candidate WHERE ${OF_PULL} AND review = ?`;
  const takenOn = broker.column<CommitId>(sql, pull.id, review.id);
  return (
    takenOn.length === 0 ||
    (review.says === 'changes' && review.commit === round.commit && !takenOn.includes(round.commit))
  );
}

/**
 * Makes the review the person's verdict on the latest round, unless they have spoken here since. An approval must be of
 * that round's commit. A request for changes outlasts rounds, so it counts whatever was pushed after it.
 */
export function takeReview(lock: Lock, person: Instance, pull: PullRecord, review: ForgeReview): void {
  const { broker } = lock;
  const { says: verdict } = review;
  const task = openTaskOfPull(broker, pull);
  if (verdict === 'dismissed' || !task) return;
  const round = latestRound(broker, task);
  if (!isUntaken(broker, pull, round, review) || (verdict === 'approve' && round.commit !== review.commit)) return;
  const last = lastWordOf(broker, pull, person.name);
  if (last && !isFromForge(broker, last) && Date.parse(last.at) >= review.at + 1000) return;
  const words = review.body.trim().slice(0, LIMITS.textLength);
  const reason = words || (verdict === 'changes' ? 'See the review on the pull request.' : undefined);
  broker.atomically(() => {
    const { seq } = giveVerdict(lock, person, { candidate: round.id, verdict, reason, comments: [] });
    broker.run('INSERT INTO pull_reviews VALUES (?, ?)', seq, review.id);
  });
}

/** Whether the person's approval of the task was given at the forge, and is in force. */
function approvesAtForge(broker: Broker, { id, candidate }: Task, person: string): boolean {
  const last = latestVerdicts(broker, id).find(({ instance }) => instance === person);
  return last?.verdict === 'approve' && last.candidate === candidate && isFromForge(broker, last);
}

/** A request for changes is not lifted this way: anyone who can write at the forge can dismiss a review there. */
export function withdrawApproval({ broker }: Lock, pull: PullRecord, person: string): void {
  broker.atomically(() => {
    const task = openTaskOfPull(broker, pull);
    if (!task || !approvesAtForge(broker, task, person)) return;
    lapseVerdicts(broker, SERVICE, person, task.id);
    advanceTask(broker, task.id);
  });
}
