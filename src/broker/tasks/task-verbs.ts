import type { Action } from '../../protocol/actions.js';
import type { DecisionId, TaskId } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { instanceIn } from '../authority/audience.js';
import { exercise } from '../authority/authority.js';
import { decisionsOn, isLive } from '../decisions/live-decisions.js';
import { voidDecision } from '../decisions/void-decision.js';
import type { Lock } from '../landing/lock.js';
import { protectedBranch } from '../landing/protected-branches.js';
import { notify } from '../messages/messages.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, now } from '../store/broker.js';
import { advanceRefusedTasks, advanceTask } from './advance-task.js';
import { updateCandidate } from './candidates.js';
import { insertTask, taskEvent, updateTask } from './change-task.js';
import { openTaskById } from './open-tasks.js';
import { authorsOf, type Task, taskById } from './tasks.js';
import { ownerOf, transferBranch } from './working-branches.js';

interface OnTask {
  task: TaskId;
  decision?: DecisionId;
}

/** One transaction: the authority for the verb, then its effect on the open task. */
function act(broker: Broker, caller: Instance, action: Action, input: OnTask, effect: (task: Task) => Task): Task {
  return broker.atomically(() => {
    exercise(broker, caller, { action, target: input.task, decision: input.decision });
    return effect(openTaskById(broker, input.task));
  });
}

function tellAssignee(broker: Broker, { id, assignee, title, scope, project }: Task): void {
  const body = `${id} in ${project} is assigned to you: ${title}${scope ? `\n${scope}` : ''}`;
  if (assignee) notify(broker, [assignee], 'REQUEST', body, { task: id });
}

/** Whoever works on a task must hear when someone else changes what is wanted of it. */
function tellOfChange(broker: Broker, caller: Instance, { id, assignee }: Task, aimed: string): void {
  if (assignee && assignee !== caller.name)
    notify(broker, [assignee], 'RESULT', `${caller.name} ${aimed}`, { task: id });
}

export function createTask(broker: Broker, caller: Instance, input: Input<'task_create'>): Task {
  const { project: name, title, scope, assignee, priority, decision } = input;
  return broker.atomically(() => {
    exercise(broker, caller, { action: 'task.create', target: name, decision });
    const project = projectNamed(broker, name);
    const into = protectedBranch(broker, project, input.into ?? project.defaultBranch).branch;
    if (assignee) instanceIn(broker.business, assignee, name);
    const fields = { project: name, into, title, scope, assignee, priority, openedBySubmit: 0 } as const;
    const task = insertTask(broker, caller.name, fields);
    tellAssignee(broker, task);
    return task;
  });
}

export function voidDecisionsOn({ broker }: Lock, task: Task, reason: string): void {
  for (const decision of decisionsOn(broker, task.id).filter(isLive))
    voidDecision(broker, decision, 'task-closed', reason);
}

function tellThoseStackedOn(broker: Broker, { id, into }: Task): void {
  const sql = `SELECT tasks.* FROM tasks CROSS JOIN candidates ON candidates.id = tasks.candidate
    WHERE state = 'open' AND stackedOn GLOB ? || '/*'`;
  for (const above of broker.all<Task>(sql, id)) {
    const body = `${above.candidate} is built on ${id}, which was closed. Submit it again: as it is to bring that change too, or rebased onto ${into} without it.`;
    notify(broker, authorsOf(broker, above), 'RESULT', body, { task: above.id });
  }
}

/** Closes the task with no check of authority. */
export function endTask(lock: Lock, actor: string, id: TaskId, reason: string): Task {
  const { broker } = lock;
  return broker.atomically(() => {
    const task = updateTask(broker, openTaskById(broker, id), { state: 'closed', closeReason: reason, endedAt: now() });
    taskEvent(broker, 'task.closed', actor, task, { reason });
    voidDecisionsOn(lock, task, `${id} was closed.`);
    const told = [...authorsOf(broker, task), task.assignee ?? actor].filter((name) => name !== actor);
    notify(broker, told, 'RESULT', `${actor} closed ${id}: ${reason}`, { task: id });
    tellThoseStackedOn(broker, task);
    advanceRefusedTasks(broker, task.project);
    return task;
  });
}

export function closeTask(lock: Lock, caller: Instance, input: Input<'task_close'>): Task {
  const { broker } = lock;
  return broker.atomically(() => {
    const task = taskById(broker, input.task);
    const withdraws = task.openedBySubmit && authorsOf(broker, task).includes(caller.name);
    if (!withdraws) exercise(broker, caller, { action: 'task.close', target: task.id, decision: input.decision });
    return endTask(lock, caller.name, task.id, input.reason);
  });
}

export function reassignTask(lock: Lock, caller: Instance, input: Input<'task_reassign'>): Task {
  const { broker, project } = lock;
  return act(broker, caller, 'task.reassign', input, (before) => {
    const assignee = instanceIn(broker.business, input.to, project).name;
    const task = updateTask(broker, before, { assignee });
    taskEvent(broker, 'task.reassigned', caller.name, task, { from: before.assignee, to: assignee });
    if (task.branch && ownerOf(broker, project, task.branch)) transferBranch(lock, caller.name, task.branch, assignee);
    if (before.assignee !== assignee) tellOfChange(broker, caller, before, `gave ${task.id} to ${assignee}.`);
    tellAssignee(broker, task);
    return task;
  });
}

export function prioritizeTask({ broker }: Lock, caller: Instance, input: Input<'task_priority'>): Task {
  return act(broker, caller, 'task.priority.change', input, (task) => {
    taskEvent(broker, 'task.prioritized', caller.name, task, { from: task.priority, to: input.priority });
    return updateTask(broker, task, { priority: input.priority });
  });
}

/** This and `liftHold` check no authority. */
export function putOnHold({ broker }: Lock, actor: string, task: Task, reason: string): Task {
  taskEvent(broker, 'task.held', actor, task, { reason });
  return updateTask(broker, task, { held: 1 });
}

export function liftHold({ broker }: Lock, actor: string, before: Task): Task {
  taskEvent(broker, 'task.released', actor, before, {});
  const task = updateTask(broker, before, { held: 0 });
  // A lander leaves a held task alone, so whatever it was asked before must be asked again.
  if (before.held && task.candidate) updateCandidate(broker, task.candidate, { askedLander: null });
  advanceTask(broker, task.id);
  return task;
}

export function holdTask(lock: Lock, caller: Instance, input: Input<'task_hold'>): Task {
  return act(lock.broker, caller, 'task.priority.change', input, (task) => {
    tellOfChange(lock.broker, caller, task, `put ${task.id} on hold: ${input.reason}`);
    return putOnHold(lock, caller.name, task, input.reason);
  });
}

export function releaseTask(lock: Lock, caller: Instance, input: Input<'task_release'>): Task {
  return act(lock.broker, caller, 'task.priority.change', input, (task) => liftHold(lock, caller.name, task));
}

/** The title goes into the commit that lands, so it changes only under the lock. */
export function rescopeTask({ broker }: Lock, caller: Instance, input: Input<'task_scope'>): Task {
  const { title, scope } = input;
  if (!title && !scope) throw new Refusal('invalid-request', 'Give a title, a scope or both.');
  return act(broker, caller, 'task.scope.change', input, (task) => {
    taskEvent(broker, 'task.rescoped', caller.name, task, { title, scope });
    const changed = updateTask(broker, task, { title: title ?? task.title, scope: scope ?? task.scope });
    tellOfChange(broker, caller, task, `changed ${task.id}: ${changed.title}${scope ? `\n${scope}` : ''}`);
    return changed;
  });
}

export function noteProgress(broker: Broker, caller: Instance, input: Input<'task_update'>): Task {
  return act(broker, caller, 'task.update.assigned', input, (task) => {
    if (task.assignee !== caller.name && !caller.person) {
      throw new Refusal('not-owner', `${task.id} is assigned to ${task.assignee ?? 'nobody'}.`, {
        next: 'Send a message to its assignee or to a pm.',
      });
    }
    taskEvent(broker, 'task.updated', caller.name, task, { note: input.note });
    return updateTask(broker, task, { note: input.note });
  });
}
