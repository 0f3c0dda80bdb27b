import type { CandidateId, TaskId, ThreadId } from '../../protocol/ids.js';
import { notFound } from '../../protocol/refusal.js';
import type { LineComment, ThreadView } from '../../protocol/views.js';
import { type Broker, now } from '../store/broker.js';
import type { Candidate } from '../tasks/candidates.js';

type Comment = ThreadView['comments'][number];

/** With its first comment. */
export interface Thread extends Comment, Pick<ThreadView, 'candidate' | 'path' | 'line' | 'side' | 'resolvedBy'> {
  id: ThreadId;
  task: TaskId;
}

export function threadById(broker: Broker, id: ThreadId): Thread {
  return (
    broker.one('SELECT * FROM threads WHERE id = ?', id) ??
    notFound('thread', id, "List a task's with: landgate thread list TASK")
  );
}

export function openThreadsOf(broker: Broker, task: TaskId): Thread[] {
  return broker.all('SELECT * FROM threads WHERE task = ? AND resolvedBy IS NULL ORDER BY seq', task);
}

/** Those that were started on this round or on an earlier one. */
export function threadsUpTo(broker: Broker, { task, round }: Candidate): Thread[] {
  const sql = `SELECT threads.* FROM threads JOIN candidates ON candidates.id = candidate
    WHERE threads.task = ? AND round <= ? ORDER BY seq`;
  return broker.all(sql, task, round);
}

export function insertThreads(
  broker: Broker,
  on: { task: TaskId; candidate: CandidateId; author: string },
  comments: LineComment[],
): Thread[] {
  return comments.map((comment) => broker.insert<Thread>('threads', { ...on, ...comment, at: now() }));
}

export function insertReply(broker: Broker, thread: ThreadId, author: string, body: string): void {
  broker.run('INSERT INTO thread_replies (thread, author, body, at) VALUES (?, ?, ?, ?)', thread, author, body, now());
}

export function threadView(broker: Broker, thread: Thread): ThreadView {
  const { id, candidate, path, line, side, resolvedBy, author, body, at } = thread;
  const replies = broker.all<Comment>('SELECT author, body, at FROM thread_replies WHERE thread = ? ORDER BY seq', id);
  return { thread: id, candidate, path, line, side, resolvedBy, comments: [{ author, body, at }, ...replies] };
}
