import type { CandidateId, CommitId } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { isProtected } from '../../protocol/protected-branch.js';
import { Refusal } from '../../protocol/refusal.js';
import { checkAuthority, exercise, type Use } from '../authority/authority.js';
import { decisionsOn, isLive } from '../decisions/decisions.js';
import { voidDecision } from '../decisions/void-decision.js';
import { type Branch, protectedBranch } from '../landing/branches.js';
import type { Lock } from '../landing/lock.js';
import { requireMessaging } from '../messages/messaging-lists.js';
import { askReviewers } from '../reviews/review-requests.js';
import { isOwnWork } from '../reviews/review-rules.js';
import { insertVerdict, latestVerdicts } from '../reviews/verdicts.js';
import { type Instance, instanceNamed } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { advanceTask } from './advance-task.js';
import { addPaths, type Candidate } from './candidates.js';
import { authorsOf, insertTask, openTaskById, type Task, updateTask } from './tasks.js';

type Submission = Input<'request_review'>;

/** Where a submission goes: the branch that it is aimed at, and its task unless it opens one. */
export interface Destination {
  into: Branch;
  task: Task | undefined;
}

/** What git says of the submitted commit. */
export interface RoundFacts {
  base: CommitId;
  commit: CommitId;
  stackedOn: CandidateId | null;
  commits: CommitId[];
  paths: string[];
  subject: string;
  /** The previous round's change, merged onto the new base, gives exactly the new tree. */
  sameChange: boolean;
}

function useOf({ project, branch, decision }: Submission): Use {
  return { action: 'review.request', target: `${project}:${branch}`, decision };
}

function namedTask(broker: Broker, { task: id, project, into, branch }: Submission): Task | undefined {
  if (!id) {
    const sql = `SELECT * FROM tasks WHERE state = 'open' AND project = ? AND branch = ?
      AND "into" = coalesce(?, "into") ORDER BY "into" = ? DESC, seq DESC`;
    return broker.one(sql, project, branch, into, projectNamed(broker, project).defaultBranch);
  }
  const task = openTaskById(broker, id);
  if (task.project === project && task.into === (into ?? task.into)) return task;
  throw new Refusal('invalid-request', `${id} is aimed at ${task.into} of ${task.project}.`, {
    next: 'Submit without --task to open a task for another branch.',
  });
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
    const reviewer = instanceNamed(broker.business, name);
    if (!reviewer.withinRole.includes('review.verdict')) {
      throw new Refusal('invalid-request', `reviewers: ${name} is not granted review.verdict.`);
    }
    requireMessaging(reviewer, caller, broker.business.arbiters);
  }
  const task = namedTask(broker, input);
  if (!task && project.requireTask) throw new Refusal('task-required', `${project.name} sets requireTask.`);
  if (task && !mayAddRound(broker, caller, task)) {
    throw new Refusal('not-owner', `${task.id} is assigned to ${task.assignee}.`, {
      next: `Submit a branch of your own, or ask a pm for: landgate task reassign ${task.id} ${caller.name}`,
    });
  }
  return { task, into: protectedBranch(broker, project, task?.into ?? input.into ?? project.defaultBranch) };
}

export function askNamedReviewers(broker: Broker, task: Task, candidate: Candidate, names: string[] = []): void {
  const [authors, project] = [authorsOf(broker, task), projectNamed(broker, task.project)];
  const others = names.filter((name) => !isOwnWork(instanceNamed(broker.business, name), authors, project));
  askReviewers(broker, task, candidate, others);
}

function supersede(broker: Broker, task: Task, round: Candidate, sameChange: boolean): void {
  for (const decision of decisionsOn(broker, task.id).filter(isLive)) {
    if (decision.candidate !== task.candidate && decision.target !== task.candidate) continue;
    voidDecision(broker, decision, 'candidate-changed', `${task.id} is now at ${round.id}.`);
  }
  if (!sameChange) return;
  for (const given of latestVerdicts(broker, task.id)) {
    if (given.verdict !== 'approve' || given.candidate !== task.candidate) continue;
    const carriedFrom = given.carriedFrom ?? given.candidate;
    insertVerdict(broker, task, { ...given, candidate: round.id, comments: [], carriedFrom });
  }
}

export function submitRound(
  lock: Lock,
  caller: Instance,
  input: Submission,
  to: Destination,
  facts: RoundFacts,
): Candidate {
  const { broker, project } = lock;
  const { base, commit, stackedOn } = facts;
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
    const before = to.task ?? insertTask(broker, caller.name, fresh);
    exercise(broker, caller, useOf(input), { project, task: before.id });

    const round =
      broker.column('SELECT id FROM candidates WHERE task = ?', before.id).length + before.skippedRounds + 1;
    const id: CandidateId = `${before.id}/${round}`;
    const pinned = { id, task: before.id, round, base, commit, stackedOn, epoch: to.into.epoch };
    const candidate = broker.insert<Candidate>('candidates', { ...pinned, submittedBy: caller.name, at: now() });
    addPaths(lock, id, facts.paths);
    broker.run('INSERT OR IGNORE INTO task_commits SELECT ?, value FROM json_each(?)', before.id, facts.commits);
    const task = updateTask(broker, before, {
      candidate: id,
      branch: input.branch,
      assignee: before.assignee ?? caller.name,
    });
    appendEvent(broker, 'candidate.submitted', caller.name, id, {
      project,
      branch: input.branch,
      base,
      commit,
      stackedOn,
    });

    if (before.candidate) supersede(broker, before, candidate, facts.sameChange);
    askNamedReviewers(broker, task, candidate, input.reviewers);
    advanceTask(broker, task.id);
    return candidate;
  });
}
