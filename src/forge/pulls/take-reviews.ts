import { identify } from '../../broker/forge/accounts.js';
import { type PullRecord, updatePull } from '../../broker/forge/pull-requests.js';
import {
  approvesAtForge,
  type ForgeReview,
  isTaken,
  takeReview,
  withdrawApproval,
} from '../../broker/forge/pull-reviews.js';
import { recordRefusal } from '../../broker/store/refusal-record.js';
import { latestRound } from '../../broker/tasks/candidates.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { SERVICE, type TaskId } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { orRefusal, Refusal } from '../../protocol/refusal.js';
import type { Pass } from './pass.js';

const MOST_NOTES = 10;

/** Returns why the review does not count, if it is of the latest round and does not. */
async function takeOne(
  { repository, forge }: Pass,
  record: PullRecord,
  task: TaskId,
  review: ForgeReview,
): Promise<string | undefined> {
  const { broker, project } = repository;
  const { name, person } = identify(broker, project, review.by);
  if (review.says === 'dismissed') {
    if (approvesAtForge(broker, task, name))
      await repository.withLock((lock) => withdrawApproval(lock, SERVICE, task, name));
    return undefined;
  }
  const round = latestRound(broker, taskById(broker, task));
  if (isTaken(broker, task, review) || review.commit !== round.commit) return undefined;
  if (typeof person === 'string') return person;
  // The same commit is another change against another branch.
  if (review.says === 'approve' && review.at <= (await forge.retargetedAt(record.number)))
    return 'it was given before the base branch was changed';

  return repository.withLock((lock) => {
    const { person: current } = identify(broker, project, review.by);
    if (typeof current === 'string') return current;
    const refusal = orRefusal(() => takeReview(lock, current, task, review));
    if (!(refusal instanceof Refusal)) return undefined;
    const why = oneLine(`${refusal.code}: ${refusal.message}`);
    if (!record.uncounted.includes(why))
      recordRefusal(broker, name, round.id, refusal, { operation: 'give_verdict', candidate: round.id });
    return why;
  });
}

/** Takes each account's last word at the forge as a verdict on the task. */
export async function takeReviews(pass: Pass, record: PullRecord, task: TaskId): Promise<PullRecord> {
  const latest = new Map((await pass.forge.reviewsOf(record.number)).map((review) => [review.by.account, review]));
  const notes: string[] = [];
  for (const [account, review] of latest) {
    const why = await takeOne(pass, record, task, review);
    if (why) notes.push(`${account}: ${why}`);
  }
  const uncounted = notes.slice(0, MOST_NOTES).join('\n');
  return uncounted === record.uncounted ? record : updatePull(pass.repository.broker, record, { uncounted });
}
