import type { CandidateId, CommitId } from '../../protocol/ids.js';
import type { CombinedFile, Join } from '../../protocol/merges.js';
import { isProtected } from '../../protocol/protected-branch.js';
import { Refusal } from '../../protocol/refusal.js';
import { instanceIn } from '../authority/audience.js';
import { checkAuthority, exercise, type Use } from '../authority/authority.js';
import { decisionsOn, isLive } from '../decisions/live-decisions.js';
import { voidDecision } from '../decisions/void-decision.js';
import { isFromForge } from '../forge/pull-requests.js';
import type { Branch } from '../landing/branches.js';
import type { Lock } from '../landing/lock.js';
import { protectedBranch } from '../landing/protected-branches.js';
import { requireMessaging } from '../messages/messaging-lists.js';
import { insertVerdict } from '../reviews/give-verdict.js';
import { askReviewers } from '../reviews/review-requests.js';
import { isOwnWork } from '../reviews/review-rules.js';
import { latestVerdicts } from '../reviews/verdicts.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { advanceTask } from './advance-task.js';
import { addPaths, type Candidate, candidateById, pathsOf } from './candidates.js';
import { insertTask, taskEvent, updateTask } from './change-task.js';
import { chooseTask, type ChosenTask, type Submission, unstartedTasks } from './choose-task.js';
import { openWrittenTask } from './origins.js';
import { authorsOf, type Task, taskById } from './tasks.js';

/** Where a submission goes: the branch that it is aimed at, and its task unless it opens one. */
interface Destination extends ChosenTask {
  into: Branch;
}

/** What git says of the submitted commit. */
export interface RoundFacts {
  base: CommitId;
  commit: CommitId;
  stackedOn: CandidateId | null;
  joins: Join[];
  commits: CommitId[];
  paths: string[];
  subject: string;
  /** The previous round's change, merged onto the new base, gives exactly the new tree. */
  sameChange: boolean;
  /** The files that merge rules made in that merge. */
  combined: CombinedFile[];
}

export function useOf({ project, branch, decision }: Submission): Use {
  return { action: 'review.request', target: `${project}:${branch}`, decision };
}

/** A round voids decisions and approvals, so a stranger to the task cannot add one. Those who judge it can. */
function mayAddRound(broker: Broker, caller: Instance, task: Task): boolean {
  return (
    caller.person ||
    (task.assignee ?? caller.name) === caller.name ||
    authorsOf(broker, task).includes(caller.name) ||
    caller.withinRole.includes('review.verdict') ||
    Object.values(broker.business.arbiters).includes(caller.name)
  );
}

export function checkSubmission(broker: Broker, caller: Instance, input: Submission): Destination {
  const project = projectNamed(broker, input.project);
  checkAuthority(broker, caller, useOf(input));
  if (isProtected(project, input.branch)) {
    throw new Refusal('protected-branch', `${input.branch} is protected, so it cannot be submitted.`);
  }
  for (const name of input.reviewers ?? []) {
    const reviewer = instanceIn(broker.business, name, input.project);
    if (!reviewer.withinRole.includes('review.verdict')) {
      throw new Refusal('invalid-request', `reviewers: ${name} is not granted review.verdict.`);
    }
    requireMessaging(reviewer, caller, broker.business.arbiters);
  }
  const chosen = chooseTask(broker, caller.name, input);
  const { task, below } = chosen;
  const mayOpenTask = input.fromPull || (input.origin && caller.withinRole.includes('task.create'));
  if (!task && project.requireTask && !mayOpenTask) {
    const assigned = unstartedTasks(broker, project.name, caller.name).map(({ id }) => id);
    const yours = assigned.length > 0 ? ` Assigned to you: ${assigned.join(', ')}.` : '';
    throw new Refusal('task-required', `${project.name} sets requireTask.${yours}`);
  }
  for (const changed of [task, below]) {
    if (!changed || input.fromPull || mayAddRound(broker, caller, changed)) continue;
    throw new Refusal('not-owner', `${changed.id} is assigned to ${changed.assignee}.`, {
      next: `Submit a branch of your own, or ask a pm for: landgate task reassign ${changed.id} ${caller.name}`,
    });
  }
  const into = (task ?? below)?.into ?? input.into ?? project.defaultBranch;
  return { ...chosen, into: protectedBranch(broker, project, into) };
}

export function askNamedReviewers(broker: Broker, task: Task, candidate: Candidate, names: string[] = []): void {
  const [authors, project] = [authorsOf(broker, task), projectNamed(broker, task.project)];
  const others = names.filter((name) => !isOwnWork(instanceIn(broker.business, name, task.project), authors, project));
  askReviewers(broker, task, candidate, others);
}

/** `sameAs` is an earlier round that made exactly this change. Its approvals go on counting. */
function supersede(broker: Broker, task: Task, round: Candidate, sameAs: CandidateId | null): void {
  for (const decision of decisionsOn(broker, task.id).filter(isLive)) {
    if (decision.candidate !== task.candidate && decision.target !== task.candidate) continue;
    voidDecision(broker, decision, 'candidate-changed', `${task.id} is now at ${round.id}.`);
  }
  for (const given of latestVerdicts(broker, task.id)) {
    if (given.verdict !== 'approve' || given.candidate !== sameAs || isFromForge(broker, given)) continue;
    const carriedFrom = given.carriedFrom ?? given.candidate;
    insertVerdict(broker, task, { ...given, candidate: round.id, comments: [], carriedFrom });
  }
}

interface NewRound extends Pick<Candidate, 'base' | 'commit' | 'stackedOn' | 'joins' | 'combined' | 'epoch'> {
  branch: string;
  paths: string[];
  sameAs: CandidateId | null;
}

function addRound(lock: Lock, caller: Instance, before: Task, added: NewRound): Candidate {
  const { broker, project } = lock;
  const { base, commit, stackedOn, joins, combined, epoch, branch } = added;
  const round = broker.column('SELECT id FROM candidates WHERE task = ?', before.id).length + before.skippedRounds + 1;
  const id: CandidateId = `${before.id}/${round}`;
  const pinned = { id, task: before.id, round, base, commit, stackedOn, joins, combined, epoch };
  const candidate = broker.insert<Candidate>('candidates', { ...pinned, submittedBy: caller.name, at: now() });
  addPaths(lock, id, added.paths);
  updateTask(broker, before, { candidate: id, branch, assignee: before.assignee ?? caller.name });
  appendEvent(broker, 'candidate.submitted', caller.name, id, { project, branch, base, commit, stackedOn });
  if (before.candidate) supersede(broker, before, candidate, added.sameAs);
  return candidate;
}

/** Takes the branch from the task under a stacked one. Returns the round that it was put back at, if it was. */
function leaveBelow(lock: Lock, caller: Instance, { branch }: Submission, to: Destination): Candidate | undefined {
  const { broker } = lock;
  const { below, restored } = to;
  if (!below) return undefined;
  const again =
    restored &&
    addRound(lock, caller, below, { ...restored, branch, paths: pathsOf(broker, restored.id), sameAs: restored.id });
  if (taskById(broker, below.id).branch === branch) updateTask(broker, below, { branch: null });
  advanceTask(broker, below.id);
  return again;
}

export function submitRound(
  lock: Lock,
  caller: Instance,
  input: Submission,
  to: Destination,
  facts: RoundFacts,
): Candidate {
  const { broker, project } = lock;
  // Of two requests at once for one revert, backport or merge, the first stands.
  if (input.origin && to.task?.candidate) return candidateById(broker, to.task.candidate);
  return broker.atomically(() => {
    const title = input.title ?? (facts.subject || input.branch);
    const fresh = {
      project,
      into: to.into.branch,
      title,
      priority: 0,
      assignee: caller.name,
      openedBySubmit: 1,
    } as const;
    const written = input.origin && openWrittenTask(broker, caller.name, project, input.origin);
    const before = written ?? to.task ?? insertTask(broker, caller.name, fresh);
    exercise(broker, caller, useOf(input), { project, task: before.id });
    // What was approved under one title is not approved under another, which would go into the landed commit.
    const isRetitled = !!input.fromPull && before.title !== title;
    if (isRetitled) {
      taskEvent(broker, 'task.rescoped', caller.name, before, { title });
      updateTask(broker, before, { title });
    }

    const again = leaveBelow(lock, caller, input, to);
    broker.run('INSERT OR IGNORE INTO task_commits SELECT ?, value FROM json_each(?)', before.id, facts.commits);
    const candidate = addRound(lock, caller, before, {
      ...facts,
      stackedOn: again && facts.stackedOn === to.restored?.id ? again.id : facts.stackedOn,
      epoch: to.into.epoch,
      branch: input.branch,
      sameAs: facts.sameChange && !isRetitled ? before.candidate : null,
    });
    input.fromPull?.(lock, candidate);
    askNamedReviewers(broker, taskById(broker, before.id), candidate, input.reviewers);
    advanceTask(broker, before.id);
    return candidate;
  });
}
