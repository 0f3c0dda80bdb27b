import { type CandidateId, type CommitId, shortCommit, type TaskId } from '../../protocol/ids.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import type { Broker, Flag } from '../store/broker.js';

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

export function taskById(broker: Broker, id: string): Task {
  return (
    broker.one('SELECT * FROM tasks WHERE id = ?', id) ?? notFound('task', id, 'List them with: landgate task list')
  );
}

export function taskClosed({ id, state, commit, closeReason }: Task): Refusal {
  const ending = commit ? `landed as ${shortCommit(commit)}.` : `was closed: ${closeReason}`;
  return new Refusal('task-closed', `${id} ${ending}`, { state, commit });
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
