import type { EventBody, EventIn, OwnFields } from '../../protocol/events/events.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import type { Task } from './tasks.js';

type NewTask = Pick<Task, 'project' | 'into' | 'title' | 'priority' | 'openedBySubmit'> &
  Partial<Pick<Task, 'scope' | 'assignee'>>;

export function taskEvent<Name extends EventIn<'task' | 'review' | 'verdict'>>(
  broker: Broker,
  kind: Name,
  actor: string,
  task: Task,
  body: OwnFields<Name, 'project'>,
): void {
  appendEvent(broker, kind, actor, task.id, { project: task.project, ...body } as EventBody<Name>);
}

export function insertTask(broker: Broker, actor: string, fields: NewTask): Task {
  const task = broker.insert<Task>('tasks', { ...fields, openedBy: actor, openedAt: now() });
  taskEvent(broker, 'task.opened', actor, task, { title: task.title, into: task.into, assignee: task.assignee });
  return task;
}

export function updateTask(broker: Broker, task: Task, fields: Partial<Task>): Task {
  return broker.update<Task>('tasks', task.id, fields);
}
