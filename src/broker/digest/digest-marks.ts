import { startOf } from '../../protocol/moments.js';
import { Refusal } from '../../protocol/refusal.js';
import { type Broker, now } from '../store/broker.js';
import { trailHead } from '../store/trail.js';

/** A digest covers the events after `seq`. */
export interface DigestStart {
  seq: number;
  at: string | null;
}

export function digestStart(broker: Broker, instance: string, since?: string): DigestStart {
  if (!since)
    return broker.one('SELECT seq, at FROM digest_marks WHERE instance = ?', instance) ?? { seq: 0, at: null };
  const at = startOf(since);
  const [seq = 0] = broker.column<number>('SELECT seq FROM events WHERE at < ? ORDER BY seq DESC LIMIT 1', at);
  return { seq, at };
}

/** What happened while the reader was reading is left for the next digest. An older tab cannot move the mark back. */
export function markDigestRead(broker: Broker, instance: string, upTo: number): DigestStart {
  if (upTo > trailHead(broker).seq) throw new Refusal('invalid-request', `upTo: the trail has no event ${upTo} yet.`);
  const [next] = broker.column<string>('SELECT at FROM events WHERE seq > ? ORDER BY seq LIMIT 1', upTo);
  const sql = `INSERT INTO digest_marks VALUES (?, ?, ?)
    ON CONFLICT DO UPDATE SET seq = excluded.seq, at = excluded.at WHERE excluded.seq >= seq`;
  broker.run(sql, instance, upTo, next ?? now());
  return digestStart(broker, instance);
}
