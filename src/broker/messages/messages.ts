import { isAccount, type MessageId, SERVICE } from '../../protocol/ids.js';
import type { MessageView } from '../../protocol/operations/messages.js';
import { notFound } from '../../protocol/refusal.js';
import { seenBy } from '../authority/belongings.js';
import { type Broker, now } from '../store/broker.js';
import { ANY_MESSAGE, mailboxOf } from '../store/topics.js';

/** The ids that a message concerns, so that a program need not read its body. */
export type About = Pick<MessageView, 'task' | 'candidate' | 'decision' | 'landing' | 'thread' | 'code' | 'retry'> & {
  /** Of a reminder: the subjects of the inbox items that it names. */
  reminds?: string[];
  /** It is news only while its candidate is the latest round of an open task. */
  whileCurrent?: true;
};

export interface Message extends Pick<MessageView, 'id' | 'class' | 'body' | 'replyTo' | 'at'> {
  sender: string;
  recipient: string;
  about: About;
}

type NewMessage = Pick<Message, 'sender' | 'recipient' | 'class' | 'body'> &
  Partial<Pick<Message, 'replyTo' | 'about'>>;

export function messageView({ id, sender, recipient, class: kind, body, replyTo, about, at }: Message): MessageView {
  const { reminds: _reminds, whileCurrent: _whileCurrent, ...ids } = about;
  return { id, from: sender, to: recipient, class: kind, body, replyTo, ...ids, at };
}

/** SQL: whether an instance may see what a message is about. It is asked at each reading, since limits change. */
export function messageSeenBy(instance: string): string {
  return seenBy(instance, "coalesce(about ->> 'task', about ->> 'decision')");
}

/** SQL: a message waits for its recipient. */
export const WAITING = `ackedAt IS NULL AND ${messageSeenBy('recipient')}`;

export function deliver(broker: Broker, message: NewMessage): MessageId {
  broker.changes.announce([ANY_MESSAGE, mailboxOf(message.recipient)]);
  return broker.insert<Message>('messages', { about: {}, ...message, at: now() }).id;
}

/** A message from the service itself, which no messaging list binds. An account hears at its pull request. */
export function notify(
  broker: Broker,
  recipients: Iterable<string>,
  kind: Message['class'],
  body: string,
  about: About,
): void {
  for (const recipient of new Set(recipients))
    if (!broker.business.instances.get(recipient)?.left && !isAccount(recipient))
      deliver(broker, { sender: SERVICE, recipient, class: kind, body, about });
}

export function messageTo(broker: Broker, recipient: string, id: MessageId): MessageView {
  const message = broker.one<Message>('SELECT * FROM messages WHERE id = ? AND recipient = ?', id, recipient);
  return messageView(message ?? notFound(`message to ${recipient} with the id`, id));
}

export function waitingMessages(broker: Broker, recipient: string, limit: number): MessageView[] {
  const sql = `SELECT * FROM messages WHERE recipient = ? AND ${WAITING} ORDER BY seq LIMIT ?`;
  return broker.all<Message>(sql, recipient, limit).map(messageView);
}

/** Waiting messages but the requests to review, raise, resolve or land, for which the task itself says what is due. */
export function waitingNews(broker: Broker, recipient: string, limit: number): MessageView[] {
  const sql = `SELECT * FROM messages WHERE recipient = ? AND ${WAITING}
    AND (class IN ('RESULT', 'BLOCK') AND about ->> 'landing' IS NULL OR class = 'REQUEST' AND about = '{}'
      OR class = 'DECISION' AND about ->> 'candidate' IS NULL)
    AND (about ->> 'whileCurrent' IS NULL OR EXISTS (
      SELECT 1 FROM tasks WHERE tasks.id = about ->> 'task' AND candidate = about ->> 'candidate' AND state = 'open'))
    ORDER BY seq LIMIT ?`;
  return broker.all<Message>(sql, recipient, limit).map(messageView);
}

export function acknowledge(broker: Broker, recipient: string, ids: MessageId[]): void {
  broker.atomically(() => {
    for (const id of ids) {
      messageTo(broker, recipient, id);
      broker.run('UPDATE messages SET ackedAt = ? WHERE id = ? AND ackedAt IS NULL', now(), id);
    }
  });
}
