import type { DecisionId, MessageId, ThreadId } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { placeName } from '../../protocol/place-name.js';
import type { ThreadView } from '../../protocol/views.js';
import { exercise } from '../authority/authority.js';
import { type About, acknowledge, notify } from '../messages/messages.js';
import { mayMessage, requireMessaging } from '../messages/messaging-lists.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { type Candidate, candidateById, latestRound } from '../tasks/candidates.js';
import { authorsOf, type Task, taskById } from '../tasks/tasks.js';
import { insertReply, insertThreads, type Thread, threadById, threadView } from './threads.js';

const HOW_TO_ANSWER = 'Reply or resolve with answer_thread.';

/** The task's authors and its assignee may write, and so may those in `writers`. Anyone else writes as a reviewer. */
function admit(broker: Broker, caller: Instance, round: Candidate, writers: string[], decision?: DecisionId): Task {
  const task = taskById(broker, round.task);
  projectNamed(broker, task.project);
  if ([...authorsOf(broker, task), task.assignee].includes(caller.name)) return task;
  if (!writers.includes(caller.name))
    exercise(broker, caller, { action: 'review.verdict', target: round.id, decision });
  const submitter = broker.business.instances.get(round.submittedBy);
  if (submitter) requireMessaging(caller, submitter, broker.business.arbiters);
  return task;
}

/** A RESULT stays in its reader's inbox, so it reaches an agent whose task waits on someone else. */
function tell(broker: Broker, writer: Instance, task: Task, others: string[], lines: string[], about: About): void {
  const { instances, arbiters } = broker.business;
  const readers = [latestRound(broker, task).submittedBy, task.assignee ?? [], ...others].flat().filter((name) => {
    const reader = instances.get(name);
    return reader && name !== writer.name && mayMessage(writer, reader, arbiters);
  });
  for (const reader of new Set(readers)) {
    const body = instances.get(reader)?.person ? lines : [...lines, HOW_TO_ANSWER];
    notify(broker, [reader], 'RESULT', body.join('\n'), { task: task.id, ...about });
  }
}

/** Whoever answers a thread is given all of it, so its news no longer waits on them. */
function dropNews(broker: Broker, reader: string, thread: ThreadId): void {
  const sql = "SELECT id FROM messages WHERE recipient = ? AND ackedAt IS NULL AND about ->> 'thread' = ?";
  acknowledge(broker, reader, broker.column<MessageId>(sql, reader, thread));
}

export function startThreads(broker: Broker, caller: Instance, input: Input<'start_threads'>): ThreadView[] {
  const { candidate, comments, decision } = input;
  return broker.atomically(() => {
    const task = admit(broker, caller, candidateById(broker, candidate), [], decision);
    const started = insertThreads(broker, { task: task.id, candidate, author: caller.name }, comments);
    const threads = started.map(({ id }) => id);
    appendEvent(broker, 'thread.started', caller.name, candidate, { project: task.project, threads });
    const lines = started.map((thread) => `${thread.id}, ${placeName(thread)}: ${thread.body}`);
    tell(broker, caller, task, [], [`${caller.name} commented on ${candidate}.`, ...lines], { candidate });
    return started.map((thread) => threadView(broker, thread));
  });
}

export function answerThread(broker: Broker, caller: Instance, input: Input<'answer_thread'>): ThreadView {
  const { thread: id, body, resolved, decision } = input;
  if (body === undefined && resolved === undefined) {
    throw new Refusal('invalid-request', 'Give a body to reply, resolved to resolve the thread, or both.');
  }
  return broker.atomically(() => {
    const thread = threadById(broker, id);
    const { candidate } = thread;
    const writers = threadView(broker, thread).comments.map(({ author }) => author);
    const task = admit(broker, caller, candidateById(broker, candidate), writers, decision);
    dropNews(broker, caller.name, id);
    const event = { project: task.project, thread: id };
    if (body) {
      insertReply(broker, id, caller.name, body);
      appendEvent(broker, 'thread.replied', caller.name, candidate, event);
    }
    const turn = resolved !== undefined && resolved !== !!thread.resolvedBy && (resolved ? 'resolved' : 'reopened');
    if (turn) {
      broker.update<Thread>('threads', id, { resolvedBy: resolved ? caller.name : null });
      appendEvent(broker, `thread.${turn}`, caller.name, candidate, event);
    }
    // To resolve without a word asks nothing of anybody, so it wakes nobody.
    if (body || turn === 'reopened') {
      const news = `${caller.name} ${turn || 'replied in'} ${id} on ${candidate}, ${placeName(thread)}`;
      tell(broker, caller, task, writers, [body ? `${news}: ${body}` : `${news}.`], { candidate, thread: id });
    }
    return threadView(broker, threadById(broker, id));
  });
}
