import { SERVICE, type TokenId } from '../../protocol/ids.js';
import { endOf } from '../../protocol/moments.js';
import { Refusal } from '../../protocol/refusal.js';
import { type Broker, now } from '../store/broker.js';
import { advanceOpenTasks } from '../tasks/advance-task.js';
import { revokeToken } from './tokens.js';

export function expiryFrom(field: string, given: string): string {
  const time = endOf(given);
  if (time > now()) return time;
  throw new Refusal('invalid-request', `${field}: ${given} is not in the future.`);
}

/** An expired token is refused in any case. This puts its end in the trail, and asks others for what waited on its holder. */
export function retireExpiredTokens(broker: Broker): void {
  const expired = broker.column<TokenId>('SELECT id FROM tokens WHERE revokedAt IS NULL AND expiresAt <= ?', now());
  if (expired.length === 0) return;
  broker.atomically(() => {
    for (const id of expired) revokeToken(broker, SERVICE, id, 'It expired.');
    advanceOpenTasks(broker);
  });
}
