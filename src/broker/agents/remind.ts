import { SERVICE } from '../../protocol/ids.js';
import { deliver, type Message } from '../messages/messages.js';
import { tellPeopleOf } from '../messages/unread-blocks.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { taskById } from '../tasks/tasks.js';
import { inboxOf } from '../views/inbox.js';
import type { AgentRun } from './agent-runs.js';

/** How often in a row an agent is reminded of the same work. Each reminder costs an agent run. */
const REMINDERS = 2;
const NAMED_ITEMS = 20;

/** An agent that has said what stops it has acted, and the answer will wake it. */
function saidItIsBlocked(broker: Broker, { instance, messageSeq }: AgentRun): boolean {
  return !!broker.one("SELECT 1 FROM messages WHERE seq > ? AND sender = ? AND class = 'BLOCK'", messageSeq, instance);
}

/**
 * For an agent whose run has ended with no message left to wake it. If work still waits on it, it is sent a reminder.
 * Once reminders have changed nothing, people are told instead.
 */
export function remindOfWork(broker: Broker, instance: Instance, run: AgentRun): void {
  if (run.state === 'ended' || saidItIsBlocked(broker, run)) return;
  const { name } = instance;
  // A hold is meant to last.
  const due = inboxOf(broker, instance).filter(
    ({ kind, subject }) => kind !== 'task' || !taskById(broker, subject).held,
  );
  if (due.length === 0) return;
  const reminds = due.slice(0, NAMED_ITEMS).map(({ subject }) => subject);
  const work = reminds.join(', ');
  const sql = 'SELECT * FROM messages WHERE recipient = ? ORDER BY seq DESC LIMIT ?';
  const unheeded = broker.all<Message>(sql, name, REMINDERS).filter(({ about }) => about.reminds?.join(', ') === work);
  if (unheeded[0] && unheeded.length === REMINDERS) {
    const body = `${name} was reminded ${REMINDERS} times of ${work}, and ended each run without acting. Read why: landgate runs log ${run.id}. A new message wakes it again.`;
    tellPeopleOf(broker, name, unheeded[0], body);
    return;
  }
  const body = `Your run ${run.id} ended while this still waits on you: ${work}. Do it, or send a BLOCK that says what stops you. See: landgate inbox`;
  const task = reminds.map((subject) => /^T-\d+/.exec(subject)?.[0]).find(Boolean);
  const about = { task: task ? taskById(broker, task).id : undefined, reminds };
  deliver(broker, { sender: SERVICE, recipient: name, class: 'REQUEST', body, about });
}
