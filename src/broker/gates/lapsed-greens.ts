import type { GateRunId } from '../../protocol/ids.js';
import { type Broker, now } from '../store/broker.js';

/** Of a row of `quarantines`. It takes the time. */
export const IN_FORCE = 'liftedAt IS NULL AND until > ?';

/** Whether the gate run passed only by a quarantine that has since been lifted or run out. Its green then counts for nothing. */
export function outlivedQuarantine(broker: Broker, run: GateRunId): boolean {
  const sql = `SELECT 1 FROM relied_quarantines JOIN quarantines ON seq = quarantine WHERE run = ? AND NOT (${IN_FORCE})`;
  return !!broker.one(sql, run, now());
}
