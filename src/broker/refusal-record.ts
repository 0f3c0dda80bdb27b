import type { Refusal } from '../protocol/refusal.js';
import type { Broker } from './broker.js';
import { appendEvent, type EventBody } from './trail.js';

/** The actor of a call that no token identified. No instance can have this name. */
export const UNKNOWN_CALLER = '(unknown)';

const STORED_MESSAGE_LENGTH = 1000;

/** Every refused call, push and sign-in reaches the trail through here, outside the transaction that it undid. */
export function recordRefusal(
  broker: Broker,
  actor: string,
  subject: string | null,
  refusal: Refusal,
  attempt: EventBody,
): void {
  const message = refusal.message.slice(0, STORED_MESSAGE_LENGTH);
  appendEvent(broker, 'action.refused', actor, subject, { ...attempt, code: refusal.code, message });
}
