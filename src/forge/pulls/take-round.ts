import { identify, standIn, type Visitor } from '../../broker/forge/accounts.js';
import { linkPull, type PullRecord, recordPullCommits, updatePull } from '../../broker/forge/pull-requests.js';
import type { ForgeReview } from '../../broker/forge/pull-reviews.js';
import { carryStops, keepHold } from '../../broker/forge/pull-stops.js';
import type { Lock } from '../../broker/landing/lock.js';
import type { Instance } from '../../broker/settings/business.js';
import { recordRefusal } from '../../broker/store/refusal-record.js';
import { appendEvent } from '../../broker/store/trail.js';
import { type Candidate, candidateById } from '../../broker/tasks/candidates.js';
import { updateTask } from '../../broker/tasks/change-task.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { requestReview } from '../../git-socket/submit/request-review.js';
import type { CommitId, RefName, TaskId } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { RefusalCode } from '../../protocol/refusal-codes.js';
import { keepRefusal, type Refusal } from '../../protocol/refusal.js';
import type { Pull } from '../api/forge-api.js';
import { fetchRef, proposedCommits, submittedAs } from '../submit-upstream.js';
import type { Pass } from './pass.js';
import { bringersOf, pushesOf } from './pushers.js';
import { takeObjections } from './take-reviews.js';

/** A forge moves a pull request's ref, and lists the push, a moment after it shows the new head. */
const SETTLE_SECONDS = 30;
const DESCRIPTION_LENGTH = 4000;

/** These lie in the commits, so trying again soon would not mend them. */
const LASTING: RefusalCode[] = [
  'already-submitted',
  'ambiguous-base',
  'invalid-object',
  'limit-exceeded',
  'nothing-to-land',
  'submodule-refused',
];

const refOf = (number: number): RefName => `refs/pull/${number}/head` as RefName;

const lasts = ({ code, message }: Refusal): boolean => LASTING.includes(code) || /\bfsck\b/.test(message);

/** A pull request's head, and all that the forge says of it. */
interface Head extends Pull {
  head: CommitId;
  reviews: ForgeReview[];
}

function submitterOf({ repository: { broker, project } }: Pass, author: Visitor): Instance {
  const { known, person } = identify(broker, project, author);
  return known && typeof person !== 'string' ? person : standIn(broker, project, author.account);
}

/** Ties the round to its pull request, with whatever stands against it. */
function adopt(
  lock: Lock,
  before: PullRecord,
  pull: Head,
  { task, id, submittedBy }: Candidate,
  pushedAt: number,
): PullRecord {
  const { broker, project } = lock;
  const { head: commit, number } = pull;
  return broker.atomically(() => {
    carryStops(lock, before, candidateById(broker, id));
    updateTask(broker, taskById(broker, task), { note: pull.description.trim().slice(0, DESCRIPTION_LENGTH) || null });
    const record = updatePull(broker, linkPull(broker, before, submittedBy, task, commit), { pushedAt });
    appendEvent(broker, 'upstream.submitted', submittedBy, id, {
      project,
      ref: refOf(number),
      commit,
      pullRequest: record.url,
    });
    takeObjections(lock, record, pull.reviews);
    keepHold(lock, record);
    return record;
  });
}

/** Makes the head a round of `task`, or of a new one. The record comes back unchanged while the forge has yet to settle. */
export async function takeRound(pass: Pass, record: PullRecord, pull: Head, task?: TaskId): Promise<PullRecord> {
  const { repository, signal } = pass;
  const { broker, project } = repository;
  const { number, head, author } = pull;
  const mayWait = (): boolean => pass.mayWaitFor(`${number} ${head}`, SETTLE_SECONDS);
  const caller = (): Instance => submitterOf(pass, author);
  // Of a head that was refused, nothing may have been recorded.
  const pushed = await pushesOf(pass, pull, record.refusal ? null : record.head);
  if (pushed.extent === 'unlisted' && mayWait()) return record;

  const ref = refOf(number);
  let adopted: PullRecord | undefined;
  const fromPull = (lock: Lock, round: Candidate): PullRecord =>
    (adopted ??= adopt(lock, record, pull, round, pushed.pushes[0]?.at ?? 0));
  try {
    await fetchRef(repository, ref, head, signal);
    // Before the task exists, so that no early run can start on a stranger's code.
    recordPullCommits(broker, project, await proposedCommits(repository, head), bringersOf(pass, author, pushed));
    const title = oneLine(pull.title).slice(0, LIMITS.titleLength) || `Pull request ${number}`;
    const submission = { project, branch: submittedAs(ref), into: pull.base, task, title, fromPull };
    const { candidate } = await requestReview(repository, caller, submission, head);
    // No round is made for a commit that is the latest one already.
    return adopted ?? (await repository.withLock((lock) => fromPull(lock, candidateById(broker, candidate))));
  } catch (error) {
    const refusal = keepRefusal(error);
    if (['candidate-changed', 'not-found'].includes(refusal.code) && mayWait()) return record;
    if (!lasts(refusal)) throw refusal;
    recordRefusal(broker, caller().name, task ?? project, refusal, {
      operation: 'submit_upstream',
      project,
      target: ref,
    });
    return repository.withLock((lock) =>
      broker.atomically(() => {
        const refused = updatePull(broker, record, { head, refusal: { ...refusal.toJSON(), pullBase: pull.base } });
        keepHold(lock, refused);
        return refused;
      }),
    );
  }
}
