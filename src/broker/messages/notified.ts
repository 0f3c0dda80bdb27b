import type { InboxItem } from '../../protocol/operations/messages.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { inboxOf } from '../views/inbox.js';

function keyOf({ kind, subject }: InboxItem): string {
  return `${kind} ${subject}`;
}

/** What waits on the person and has not gone out on this channel. An item that left the inbox and came back is new. */
export function unnotified(broker: Broker, channel: string, person: Instance): InboxItem[] {
  const inbox = inboxOf(broker, person);
  const mine = 'FROM notified WHERE channel = ? AND person = ?';
  broker.run(`DELETE ${mine} AND item NOT IN (SELECT value FROM json_each(?))`, channel, person.name, inbox.map(keyOf));
  const told = new Set(broker.column<string>(`SELECT item ${mine}`, channel, person.name));
  return inbox.filter((item) => !told.has(keyOf(item)));
}

export function markNotified(broker: Broker, channel: string, person: Instance, items: InboxItem[]): void {
  broker.run(
    'INSERT OR IGNORE INTO notified SELECT ?, ?, value FROM json_each(?)',
    channel,
    person.name,
    items.map(keyOf),
  );
}
