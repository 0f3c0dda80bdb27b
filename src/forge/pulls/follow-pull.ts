import { identify } from '../../broker/forge/accounts.js';
import { findPull, insertPull, movePull, type PullRecord, updatePull } from '../../broker/forge/pull-requests.js';
import { keepHold } from '../../broker/forge/pull-stops.js';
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
import { lastReviewsOf, takeReviews } from './take-reviews.js';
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

type Standing = Pick<Pull, 'state' | 'draft' | 'base'>;

function whyItEnds({ state, base }: Standing, task: Task): string | undefined {
  if (state !== 'open') return `The pull request was ${state} at the forge.`;
  return base === task.into ? undefined : `The pull request is now aimed at ${base}.`;
}

/** Closes the task of a pull request that has ended or aims elsewhere, and holds that of a draft. */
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
      due: 1,
      finished: hasEnded && hasLanded ? 1 : record.finished,
      // The same commit is then taken again, as a new task.
      ...((ending || hasEnded) && !hasLanded && { head: null, refusal: null, uncounted: '' }),
    });
    keepHold(lock, kept);
    return kept;
  });
}

/** Whether it was refused only because another task had its commit, and that task has since been closed. */
export function isFreed(broker: Broker, record: PullRecord | undefined): boolean {
  const other = record?.refusal?.code === 'already-submitted' && (record.refusal.candidate as CandidateId);
  return !!other && taskById(broker, taskOf(other)).state === 'closed';
}

/** For a pull request that the forge no longer has, and on which nothing can be reported. */
export async function forgetPull({ repository }: Pass, record: PullRecord): Promise<void> {
  await repository.withLock((lock) => keepInStep(lock, record, { state: 'closed', draft: false, base: '' }));
  updatePull(repository.broker, record, { due: 0 });
}

function openTaskOf(broker: Broker, record: PullRecord): Task | undefined {
  return [taskOfPull(broker, record)].find((task) => task?.state === 'open');
}

/** Whether the head has yet to be taken or refused for the branch that it is now aimed at. */
function isDue({ repository: { broker }, insists }: Pass, record: PullRecord, { head, base }: Pull): boolean {
  const { refusal } = record;
  const triedFor = refusal ? refusal.pullBase : taskOfPull(broker, record)?.into;
  return head !== record.head || base !== triedFor || (insists && !!refusal) || isFreed(broker, record);
}

async function takeHeadAndReviews(pass: Pass, found: PullRecord, pull: Pull): Promise<void> {
  const { repository } = pass;
  const { broker } = repository;
  const { number, head } = pull;
  let record = found;
  const openTask = (): Task['id'] | undefined => openTaskOf(broker, record)?.id;
  const takes = head && isDue(pass, record, pull) && !pull.draft && (openTask() || isWanted(pass, pull));
  const reviews = takes || openTask() ? await lastReviewsOf(pass, number) : [];

  // Reviews come first, so that one of the earlier commit reaches the round that it was given on. But an approval could
  // land that round, which has been replaced.
  const task = openTask();
  const forThisRound = reviews.filter(({ says }) => says !== 'approve' || head === record.head);
  if (task) record = await takeReviews(pass, record, task, forThisRound);
  if (takes) {
    record = await takeRound(pass, record, { ...pull, head, reviews }, openTask());
    const next = record.head === head && openTask();
    if (next) record = await takeReviews(pass, record, next, reviews);
  }
  // Last of all, or the round from before the draft could land in the place of what was pushed to it.
  if (record.draft && !pull.draft && (record.head === head || !openTask()))
    await repository.withLock((lock) =>
      broker.atomically(() => keepHold(lock, updatePull(broker, record, { draft: 0 }))),
    );
}

/** A push that could not be taken, because the forge fails or has yet to settle, has replaced the round all the same. */
async function holdWhileBehind({ repository }: Pass, record: PullRecord | undefined, { head }: Pull): Promise<void> {
  const { broker } = repository;
  const task = record && openTaskOf(broker, record);
  const isBehind = !!head && head !== record?.head;
  if (task && isBehind !== !!task.held)
    await repository.withLock((lock) => broker.atomically(() => keepHold(lock, record, isBehind)));
}

/** Brings the record, and the task, into line with what the forge says of one pull request. */
export async function followPull(pass: Pass, pull: Pull): Promise<void> {
  const { repository, forge } = pass;
  const { broker, project } = repository;
  const { number } = pull;
  const place = { project, repository: forge.place.url };
  const fresh = { ...place, number, url: pullRequestUrl(forge.place, number), account: pull.author.account };
  const known = findPull(broker, place, number) ?? movePull(broker, fresh);
  const found = known ?? (isWanted(pass, pull) ? insertPull(broker, fresh) : undefined);
  if (!found) return;

  const before = openTaskOf(broker, found);
  const isNews = found.state !== pull.state || (pull.draft && !found.draft) || (before && whyItEnds(pull, before));
  const record = isNews ? await repository.withLock((lock) => keepInStep(lock, found, pull)) : found;
  try {
    await takeHeadAndReviews(pass, record, pull);
  } finally {
    await holdWhileBehind(pass, findPull(broker, place, number), pull);
  }
}
