import { SERVICE } from '../../protocol/ids.js';
import { latestAgentRunOf } from '../agents/agent-runs.js';
import { canLaunch } from '../agents/launch-switches.js';
import { peopleBehind } from '../authority/audience.js';
import { hasWorkingToken } from '../authority/tokens.js';
import { peopleOf } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { deliver, type Message } from './messages.js';
import { quoted } from './quoted.js';

/** Whether anyone will read the instance's messages unasked. A built-in instance acts on no BLOCK. */
export function hasReader(broker: Broker, name: string): boolean {
  const instance = broker.business.instances.get(name);
  if (!instance || instance.settings.builtin) return false;
  if (hasWorkingToken(broker, instance) || latestAgentRunOf(broker, name)?.state === 'running') return true;
  return !!instance.settings.wake && canLaunch(broker, name);
}

/** Tells the people behind an agent of a message, once. The notice's `replyTo` is what says that they have been told. */
export function tellPeopleOf(
  broker: Broker,
  agent: string,
  { id, about }: Pick<Message, 'id' | 'about'>,
  body: string,
): void {
  if (broker.one('SELECT 1 FROM messages WHERE replyTo = ? AND sender = ?', id, SERVICE)) return;
  broker.atomically(() => {
    for (const recipient of peopleBehind(broker.business, agent))
      deliver(broker, { sender: SERVICE, recipient, class: 'BLOCK', body, replyTo: id, about: { task: about.task } });
  });
}

/** Passes to people each BLOCK that nobody is there to read. It stays in its mailbox too, for a later holder. */
export function passOnUnreadBlocks(broker: Broker): void {
  const sql = `SELECT * FROM messages INDEXED BY waiting_blocks WHERE ackedAt IS NULL AND class = 'BLOCK'
    AND recipient NOT IN (SELECT value FROM json_each(?)) AND NOT (sender = ? AND replyTo NOT NULL)
    AND NOT EXISTS (SELECT 1 FROM messages AS told WHERE told.replyTo = messages.id AND told.sender = ?) ORDER BY seq`;
  const waiting =
    "SELECT DISTINCT recipient FROM messages INDEXED BY waiting_blocks WHERE ackedAt IS NULL AND class = 'BLOCK'";
  const recipients = broker.column<string>(waiting);
  const read = recipients.filter((name) => hasReader(broker, name));
  if (read.length === recipients.length) return;
  const people = peopleOf(broker.business);
  for (const message of broker.all<Message>(sql, read, SERVICE, SERVICE)) {
    const { id, sender, recipient, body } = message;
    // What the service tells one person, it tells them all.
    if (sender === SERVICE && people.includes(recipient)) continue;
    const agent = sender === SERVICE ? recipient : sender;
    tellPeopleOf(
      broker,
      agent,
      message,
      `${sender} is blocked, and nobody holds ${recipient} to read ${id}: ${quoted(body)}`,
    );
  }
}
