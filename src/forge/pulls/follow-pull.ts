import { identify } from '../../broker/forge/accounts.js';
import { findPull, insertPull, openTaskOfPull, type PullRecord, updatePull } from '../../broker/forge/pull-requests.js';
import { isHeldByService, keepHold, placeHold } from '../../broker/forge/pull-stops.js';
import type { Lock } from '../../broker/landing/lock.js';
import { projectNamed } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { endTask } from '../../broker/tasks/task-verbs.js';
import { type Task, taskById } from '../../broker/tasks/tasks.js';
import { pullRequestUrl } from '../../protocol/forge-place.js';
import { type CandidateId, SERVICE, taskOf } from '../../protocol/ids.js';
import { isProtected } from '../../protocol/protected-branch.js';
import type { Pull } from '../api/forge-api.js';
import type { Pass } from './pass.js';
import { readReviews, takeReviews } from './take-reviews.js';
import { takeRound } from './take-round.js';

function taskOfPull(broker: Broker, { task }: PullRecord): Task | undefined {
  return task ? taskById(broker, task) : undefined;
}

/** Whether it may get a task. One that has a task is followed to its end, whatever the settings then say. */
function isWanted({ repository: { broker, project: name } }: Pass, { state, draft, base, author }: Pull): boolean {
  const project = projectNamed(broker, name);
  const whose = project.forge?.pullRequests ?? 'all';
  const isWelcome = whose === 'all' || (whose === 'known' && identify(broker, name, author).known);
  return state === 'open' && !draft && isProtected(project, base) && isWelcome;
}

type Standing = Pick<Pull, 'state' | 'draft' | 'base' | 'head'>;

function whyItEnds({ state, base }: Standing, task: Task): string | undefined {
  if (state !== 'open') return `The pull request was ${state} at the forge.`;
  return base === task.into ? undefined : `The pull request is now aimed at ${base}.`;
}

/** Closes the task of a pull request that has ended or aims elsewhere, and holds that of a draft or a replaced round. */
function keepInStep(lock: Lock, record: PullRecord, pull: Standing): PullRecord {
  const { broker } = lock;
  const task = taskOfPull(broker, record);
  return broker.atomically(() => {
    const ending = task?.state === 'open' && whyItEnds(pull, task);
    if (ending) endTask(lock, SERVICE, task.id, ending);
    const hasEnded = pull.state !== 'open';
    const hasLanded = task?.state === 'landed' && !record.refusal;
    const kept = updatePull(broker, record, {
      state: pull.state,
      draft: pull.draft ? 1 : record.draft,
      seenHead: pull.head ?? record.seenHead,
      due: 1,
      finished: hasEnded && hasLanded ? 1 : record.finished,
      // The same commit is then taken again, as a new task.
      ...((ending || hasEnded) && !hasLanded && { head: null, refusal: null, uncounted: '' }),
    });
    placeHold(lock, kept);
    return kept;
  });
}

/** Whether it was refused only because another task had its commit, and that task has since been closed. */
export function isFreed(broker: Broker, record: PullRecord | undefined): boolean {
  const other = record?.refusal?.code === 'already-submitted' && (record.refusal.candidate as CandidateId);
  return !!other && taskById(broker, taskOf(other)).state === 'closed';
}

/** For a pull request that the project's repository does not have, and on which nothing can be reported. */
export async function forgetPull({ repository }: Pass, record: PullRecord): Promise<void> {
  await repository.withLock((lock) =>
    keepInStep(lock, record, { state: 'closed', draft: false, base: '', head: null }),
  );
  updatePull(repository.broker, record, { due: 0 });
}

/** Whether the head has yet to be taken or refused for the branch that it is now aimed at. */
function isDue({ repository: { broker }, insists }: Pass, record: PullRecord, { head, base }: Pull): boolean {
  const { refusal } = record;
  const triedFor = refusal ? refusal.pullBase : taskOfPull(broker, record)?.into;
  return head !== record.head || base !== triedFor || (insists && !!refusal) || isFreed(broker, record);
}

/** Undefined for a pull request that is not followed. */
function recordOf(pass: Pass, pull: Pull): PullRecord | undefined {
  const { broker, project } = pass.repository;
  const { place } = pass.forge;
  const { number, identity, author, head } = pull;
  const url = pullRequestUrl(place, number);
  const seen = { repository: place.url, url, account: author.account };
  const known = findPull(broker, project, pull);
  // Its repository may have been renamed.
  if (known) return known.url === url ? known : updatePull(broker, known, seen);
  return isWanted(pass, pull) ? insertPull(broker, { ...seen, project, number, identity, seenHead: head }) : undefined;
}

/** Brings the record, and the task, into line with what the forge says of one pull request. */
export async function followPull(pass: Pass, pull: Pull): Promise<void> {
  const { repository } = pass;
  const { broker } = repository;
  const { head } = pull;
  const found = recordOf(pass, pull);
  if (!found) return;

  // What stops the task comes before any further request, which may be slow or fail.
  const before = openTaskOfPull(broker, found);
  const hasChanged = found.state !== pull.state || (pull.draft && !found.draft) || (head && head !== found.seenHead);
  const isNews = hasChanged || (before && whyItEnds(pull, before));
  let record = isNews ? await repository.withLock((lock) => keepInStep(lock, found, pull)) : found;
  const openTask = (): Task['id'] | undefined => openTaskOfPull(broker, record)?.id;

  const takes = head && isDue(pass, record, pull) && !pull.draft && (openTask() || isWanted(pass, pull));
  const reviews = takes || openTask() ? await readReviews(pass, record) : [];

  // Reviews come first, so that one of the earlier commit reaches the round that it was given on.
  const task = openTask();
  if (task) record = await takeReviews(pass, record, task, reviews);
  if (takes) {
    record = await takeRound(pass, record, { ...pull, head, reviews }, openTask());
    const next = record.head === head && openTask();
    if (next) record = await takeReviews(pass, record, next, reviews);
  }
  // Last of all, or it could land before an objection that was made during the hold is read.
  const open = openTaskOfPull(broker, record);
  if (!pull.draft && (record.draft || (open && isHeldByService(broker, open))))
    await repository.withLock((lock) =>
      broker.atomically(() => keepHold(lock, updatePull(broker, record, { draft: 0 }))),
    );
}
