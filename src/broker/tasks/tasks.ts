import type { EventBody, EventIn, OwnFields } from '../../protocol/events/events.js';
import { type CandidateId, type CommitId, shortCommit, type TaskId } from '../../protocol/ids.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { type Broker, type Flag, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';

export interface Task {
  seq: number;
  id: TaskId;
  project: string;
  into: string;
  /** The working branch of its latest round. */
  branch: string | null;
  title: string;
  scope: string | null;
  note: string | null;
  state: 'open' | 'landed' | 'closed';
  candidate: CandidateId | null;
  assignee: string | null;
  openedBy: string;
  openedBySubmit: Flag;
  priority: number;
  held: Flag;
  skippedRounds: number;
  closeReason: string | null;
  commit: CommitId | null;
  openedAt: string;
  endedAt: string | null;
}

type NewTask = Pick<Task, 'project' | 'into' | 'title' | 'priority' | 'openedBySubmit'> &
  Partial<Pick<Task, 'scope' | 'assignee'>>;

export function taskById(broker: Broker, id: string): Task {
  return (
    broker.one('SELECT * FROM tasks WHERE id = ?', id) ?? notFound('task', id, 'List them with: landgate task list')
  );
}

export function taskClosed({ id, state, commit, closeReason }: Task): Refusal {
  const ending = commit ? `landed as ${shortCommit(commit)}.` : `was closed: ${closeReason}`;
  return new Refusal('task-closed', `${id} ${ending}`, { state, commit });
}

export function openTaskById(broker: Broker, id: string): Task {
  const task = taskById(broker, id);
  if (task.state !== 'open') throw taskClosed(task);
  return task;
}

export function openTasks(broker: Broker, project?: string): Task[] {
  const sql = "SELECT * FROM tasks WHERE state = 'open' AND project = coalesce(?, project) ORDER BY seq";
  return broker.all<Task>(sql, project).filter((task) => broker.business.projects.has(task.project));
}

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

/** SQL: whoever submitted a round of the task, pushed a commit that one brings, or wrote what it backports. Git's author field plays no part. */
export function authorsSql(task: string, project: string): string {
  return `SELECT submittedBy FROM candidates WHERE task = ${task} UNION
    SELECT value FROM origins, json_each(authors) WHERE task = ${task} UNION
    SELECT instance FROM task_commits CROSS JOIN pushers USING ("commit") WHERE task = ${task} AND project = ${project}`;
}

export function authorsOf(broker: Broker, { id, project }: Task): string[] {
  return broker.column(authorsSql('?', '?'), id, id, id, project);
}
