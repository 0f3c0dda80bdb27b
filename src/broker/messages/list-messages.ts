import { SERVICE } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { pageOf, seqOf } from '../store/paging.js';
import { messageSeenBy, messageView } from './messages.js';

type Row = Parameters<typeof messageView>[0] & { seq: number; ackedAt: string | null };

/** Others' mail could speak of any project that its writer sees, and a notice with no id of any that its reader sees. */
const VISIBLE = `${messageSeenBy('?')} AND (? IN (sender, recipient) OR coalesce(about ->> 'task', about ->> 'decision') NOT NULL
  OR sees(?, NULL, iif(sender = '${SERVICE}', recipient, sender), messages.at))`;

export function listMessages(
  broker: Broker,
  { name }: Instance,
  input: Input<'list_messages'>,
): Output<'list_messages'> {
  const { instance, ids, notices, limit } = input;
  const sql = `SELECT * FROM messages WHERE seq < ? AND coalesce(?, sender) IN (sender, recipient) AND (? OR sender != ?)
    AND ${ids ? 'id IN (SELECT value FROM json_each(?))' : '? IS NULL'} AND ${VISIBLE} ORDER BY seq DESC LIMIT ?`;
  const before = seqOf(input.cursor) ?? Number.MAX_SAFE_INTEGER;
  const { rows, cursor } = pageOf(
    broker.all<Row>(sql, before, instance, notices, SERVICE, ids, name, name, name, limit + 1),
    limit,
  );
  return { messages: rows.map((row) => ({ ...messageView(row), acknowledged: row.ackedAt !== null })), cursor };
}
