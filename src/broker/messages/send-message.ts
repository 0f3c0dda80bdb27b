import { type MessageId, SERVICE } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { presentInstance } from '../authority/audience.js';
import { exercise } from '../authority/authority.js';
import { type Instance, instanceNamed } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { deliver, messageTo } from './messages.js';
import { requireMessaging } from './messaging-lists.js';
import { hasReader, passOnUnreadBlocks } from './unread-blocks.js';

/** The first answer to a message, sent back to its sender, needs no grant. */
function isFirstAnswer(broker: Broker, caller: Instance, { replyTo, to }: Input<'send_message'>): boolean {
  if (!replyTo) return false;
  const { from } = messageTo(broker, caller.name, replyTo);
  if (from !== to)
    throw new Refusal('invalid-request', `${replyTo} came from ${from}, so an answer cannot go to ${to}.`);
  return !broker.one('SELECT 1 FROM messages WHERE replyTo = ? AND sender = ?', replyTo, caller.name);
}

/** A role is no address, but a BLOCK to one that nobody holds must still get through to people. */
function isForVacantRole(broker: Broker, { to, class: kind }: Input<'send_message'>): boolean {
  const { roles, instances } = broker.business;
  if (kind !== 'BLOCK' || instances.has(to) || !roles.has(to)) return false;
  return ![...instances.values()].some(({ name, role }) => role.name === to && hasReader(broker, name));
}

export function sendMessage(broker: Broker, caller: Instance, input: Input<'send_message'>): MessageId {
  const { to, body, replyTo, decision } = input;
  return broker.atomically(() => {
    if (to === SERVICE) {
      throw new Refusal('invalid-request', `${SERVICE} is the service itself, and reads no messages.`, {
        next: 'Acknowledge its notice, or write to an instance.',
      });
    }
    const recipient = isForVacantRole(broker, input) ? undefined : instanceNamed(broker.business, to);
    // A BLOCK that nobody reads is passed on to people.
    if (recipient && input.class !== 'BLOCK') presentInstance(broker.business, to);
    if (!isFirstAnswer(broker, caller, input))
      exercise(broker, caller, { action: 'message.send', target: to, decision });
    if (recipient) requireMessaging(caller, recipient, broker.business.arbiters);
    const id = deliver(broker, { sender: caller.name, recipient: to, class: input.class, body, replyTo });
    appendEvent(broker, 'message.sent', caller.name, id, { instance: to, class: input.class, replyTo });
    if (input.class === 'BLOCK') passOnUnreadBlocks(broker);
    return id;
  });
}
