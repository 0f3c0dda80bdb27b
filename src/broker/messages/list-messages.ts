import { SERVICE } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import type { Broker } from '../store/broker.js';
import { pageOf, seqOf } from '../store/paging.js';
import { messageView } from './messages.js';

type Row = Parameters<typeof messageView>[0] & { seq: number; ackedAt: string | null };

export function listMessages(broker: Broker, input: Input<'list_messages'>): Output<'list_messages'> {
  const { instance, ids, notices, limit } = input;
  const sql = `SELECT * FROM messages WHERE seq < ? AND coalesce(?, sender) IN (sender, recipient) AND (? OR sender != ?)
    AND ${ids ? 'id IN (SELECT value FROM json_each(?))' : '? IS NULL'} ORDER BY seq DESC LIMIT ?`;
  const before = seqOf(input.cursor) ?? Number.MAX_SAFE_INTEGER;
  const { rows, cursor } = pageOf(broker.all<Row>(sql, before, instance, notices, SERVICE, ids, limit + 1), limit);
  return { messages: rows.map((row) => ({ ...messageView(row), acknowledged: row.ackedAt !== null })), cursor };
}
