import type { TaskId } from '../../protocol/ids.js';
import type { OriginView, TaskView } from '../../protocol/views.js';
import { suspendRuleThatLanded } from '../rules/stop-rules.js';
import type { Broker } from '../store/broker.js';
import { insertTask, taskEvent } from './change-task.js';
import { authorsOf, type Task, taskById } from './tasks.js';

/** What the service is asked to write: a revert, a backport or a merge. */
export interface Origin extends Omit<OriginView, 'conflicts'> {
  into: string;
  title: string;
  /** Why, for a revert. */
  reason?: string;
}

export function originOf(broker: Broker, task: TaskId): OriginView | undefined {
  const sql = `SELECT kind, source, branch, base, "commit", message, author, conflicts FROM origins WHERE task = ?`;
  const row = broker.one<Record<'author' | 'conflicts', string>>(sql, task);
  return row && ({ ...row, author: JSON.parse(row.author), conflicts: JSON.parse(row.conflicts) } as OriginView);
}

/** The reverts and backports of a task, oldest first. */
export function tasksMadeFrom(broker: Broker, source: TaskId): TaskView['derived'] {
  const sql =
    'SELECT task, kind, "into", state FROM origins CROSS JOIN tasks ON tasks.id = task WHERE source = ? ORDER BY seq';
  return broker.all(sql, source);
}

/** The open task that was made for the same request. */
export function openTaskOf(broker: Broker, project: string, { kind, source, branch, into }: Origin): Task | undefined {
  const sql = `SELECT tasks.* FROM tasks CROSS JOIN origins ON task = tasks.id
    WHERE state = 'open' AND project = ? AND "into" = ? AND kind = ? AND source IS ? AND origins.branch = ?`;
  return broker.one(sql, project, into, kind, source, branch);
}

/** Opens the task, unless it is open already, and notes what it is to bring and where that conflicts. */
export function openWrittenTask(
  broker: Broker,
  caller: string,
  project: string,
  origin: Origin,
  conflicts: string[] = [],
): Task {
  const { kind, source, branch, base, commit, message, author, into, title, reason } = origin;
  const earlier = openTaskOf(broker, project, origin);
  if (earlier) {
    const sql = 'UPDATE origins SET "commit" = ?, message = ?, conflicts = ? WHERE task = ?';
    broker.run(sql, commit, message, conflicts, earlier.id);
    return earlier;
  }
  const fields = { project, into, title, scope: reason, priority: 0, assignee: caller, openedBySubmit: 1 } as const;
  const task = insertTask(broker, caller, fields);
  const landed = source && taskById(broker, source);
  const authors = [caller, ...(landed && kind === 'backport' ? authorsOf(broker, landed) : [])];
  broker.insert('origins', { task: task.id, kind, source, branch, base, commit, message, author, authors, conflicts });
  if (landed && kind === 'backport') taskEvent(broker, 'task.backporting', caller, landed, { by: task.id, into });
  if (landed && kind === 'revert' && reason) {
    taskEvent(broker, 'task.reverting', caller, landed, { by: task.id, reason });
    suspendRuleThatLanded(broker, caller, landed, reason);
  }
  return task;
}

/** How the assignee gets the conflict into a checkout, and finishes. */
export function howToMend(task: TaskId): string {
  return `To get the conflict into your checkout: landgate start ${task}. Edit the markers away, then: landgate submit`;
}
