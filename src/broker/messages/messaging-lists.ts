import { Refusal } from '../../protocol/refusal.js';
import { isNamedIn } from '../authority/is-named-in.js';
import type { Business, Instance } from '../settings/business.js';

type Arbiters = Business['arbiters'];

function admits(list: string[] | undefined, other: Instance, arbiters: Arbiters): boolean {
  if (!list || isNamedIn(list, other)) return true;
  return Object.entries(arbiters).some(([domain, name]) => name === other.name && list.includes(`@${domain}`));
}

/** Both ends must agree: the sender's `sendTo` and the recipient's `receiveFrom`. */
export function mayMessage(sender: Instance, recipient: Instance, arbiters: Arbiters): boolean {
  return (
    admits(sender.role.messaging?.sendTo, recipient, arbiters) &&
    admits(recipient.role.messaging?.receiveFrom, sender, arbiters)
  );
}

export function requireMessaging(sender: Instance, recipient: Instance, arbiters: Arbiters): void {
  if (mayMessage(sender, recipient, arbiters)) return;
  throw new Refusal('message-refused', `Messaging lists keep ${sender.name} from writing to ${recipient.name}.`);
}
