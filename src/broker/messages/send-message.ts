import { type MessageId, SERVICE } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { exercise } from '../authority/authority.js';
import { type Instance, instanceNamed } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { deliver, messageTo } from './messages.js';
import { requireMessaging } from './messaging-lists.js';

/** The first answer to a message, sent back to its sender, needs no grant. */
function isFirstAnswer(broker: Broker, caller: Instance, { replyTo, to }: Input<'send_message'>): boolean {
  if (!replyTo) return false;
  const { from } = messageTo(broker, caller.name, replyTo);
  if (from !== to)
    throw new Refusal('invalid-request', `${replyTo} came from ${from}, so an answer cannot go to ${to}.`);
  return !broker.one('SELECT 1 FROM messages WHERE replyTo = ?', replyTo);
}

export function sendMessage(broker: Broker, caller: Instance, input: Input<'send_message'>): MessageId {
  const { to, body, replyTo, decision } = input;
  return broker.atomically(() => {
    if (to === SERVICE) {
      throw new Refusal('invalid-request', `${SERVICE} is the service itself, and reads no messages.`, {
        next: 'Acknowledge its notice, or write to an instance.',
      });
    }
    const recipient = instanceNamed(broker.business, to);
    if (!isFirstAnswer(broker, caller, input))
      exercise(broker, caller, { action: 'message.send', target: to, decision });
    requireMessaging(caller, recipient, broker.business.arbiters);
    const id = deliver(broker, { sender: caller.name, recipient: to, class: input.class, body, replyTo });
    appendEvent(broker, 'message.sent', caller.name, id, { instance: to, class: input.class, replyTo });
    return id;
  });
}
