import { identify } from '../../broker/forge/accounts.js';
import { type PullRecord, updatePull } from '../../broker/forge/pull-requests.js';
import { type ForgeReview, isUntaken, takeReview, withdrawApproval } from '../../broker/forge/pull-reviews.js';
import type { Lock } from '../../broker/landing/lock.js';
import { recordRefusal } from '../../broker/store/refusal-record.js';
import { latestRound } from '../../broker/tasks/candidates.js';
import { taskById } from '../../broker/tasks/tasks.js';
import type { TaskId } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { orRefusal, Refusal } from '../../protocol/refusal.js';
import type { Pass } from './pass.js';

const MOST_NOTES = 10;

/**
 * Each account's last word. Approvals are last, since one may land the work at once, or fail and leave the rest untaken.
 * One that was dismissed lapses here.
 */
export async function readReviews({ forge, repository }: Pass, record: PullRecord): Promise<ForgeReview[]> {
  const byAccount = new Map((await forge.reviewsOf(record.number)).map((review) => [review.by.account, review]));
  const listed = [...byAccount.values()].toSorted(
    (one, other) => +(one.says === 'approve') - +(other.says === 'approve'),
  );
  const dismissed = listed.filter(({ says }) => says === 'dismissed');
  if (dismissed.length === 0) return listed;
  // What stops the task does not wait for the next request, which may fail.
  await repository.withLock((lock) => {
    for (const { by } of dismissed) withdrawApproval(lock, record, identify(lock.broker, lock.project, by).name);
    takeObjections(lock, record, listed);
  });
  const objections = await forge.dismissedObjections(record.number);
  return listed.map((review) => (objections.includes(review.id) ? { ...review, says: 'changes' } : review));
}

/** Returns why the review does not count, if its giver is the cause. */
function tryToTake(lock: Lock, record: PullRecord, review: ForgeReview): string | undefined {
  const { broker, project } = lock;
  const { name, person } = identify(broker, project, review.by);
  if (typeof person === 'string') return person;
  const refusal = orRefusal(() => takeReview(lock, person, record, review));
  if (!(refusal instanceof Refusal)) return undefined;
  const why = oneLine(`${refusal.code}: ${refusal.message}`);
  if (!record.uncounted.includes(why)) recordRefusal(broker, name, record.task, refusal, { operation: 'give_verdict' });
  return why;
}

/** A request for changes counts whatever its commit and time, so the forge is asked nothing more. */
export function takeObjections(lock: Lock, record: PullRecord, reviews: ForgeReview[]): void {
  for (const review of reviews) if (review.says === 'changes') tryToTake(lock, record, review);
}

/** Returns why the review does not count, if it does not. */
async function takeOne(pass: Pass, record: PullRecord, task: TaskId, review: ForgeReview): Promise<string | undefined> {
  const { repository, forge } = pass;
  const { broker, project } = repository;
  const { person } = identify(broker, project, review.by);
  if (review.says === 'dismissed') return undefined;
  const round = latestRound(broker, taskById(broker, task));
  if (!isUntaken(broker, record, round, review)) return undefined;
  if (typeof person === 'string') return person;
  if (review.says === 'approve') {
    // GitHub may move an approval to a later head, so its time must agree too.
    if (review.commit !== round.commit || review.at < record.pushedAt) return 'it is of another commit';
    if (review.at <= (await forge.lastRecast(record.number))) return 'its base or its history has been replaced since';
  }
  return repository.withLock((lock) => tryToTake(lock, record, review));
}

/** Takes the reviews as verdicts on the task. */
export async function takeReviews(
  pass: Pass,
  record: PullRecord,
  task: TaskId,
  reviews: ForgeReview[],
): Promise<PullRecord> {
  const notes: string[] = [];
  for (const review of reviews) {
    const why = await takeOne(pass, record, task, review);
    if (why) notes.push(`${review.by.account}: ${why}`);
  }
  const uncounted = notes.slice(0, MOST_NOTES).join('\n');
  return uncounted === record.uncounted ? record : updatePull(pass.repository.broker, record, { uncounted });
}
