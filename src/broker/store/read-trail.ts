import { normalizeId } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import type { Broker } from './broker.js';
import { pageOf, seqOf } from './paging.js';
import { type StoredEvent, trailHead } from './trail.js';

/** The kinds that a filter means: itself, or the members of its family. */
function kindsMatching(broker: Broker, filter: string): string[] {
  // Steps through the index from one kind to the next, where DISTINCT would read every event of the family.
  const sql = `WITH RECURSIVE kinds (kind) AS (
      SELECT min(kind) FROM events UNION ALL
      SELECT (SELECT min(kind) FROM events WHERE kind > kinds.kind) FROM kinds WHERE kind IS NOT NULL
    ) SELECT kind FROM kinds WHERE kind IS NOT NULL`;
  return broker.column<string>(sql).filter((kind) => kind === filter || kind.startsWith(`${filter}.`));
}

export function readTrail(broker: Broker, input: Input<'read_trail'>): Output<'read_trail'> {
  const { subject, actor, newestFirst, limit } = input;
  const head = trailHead(broker).seq;
  const from = seqOf(input.cursor) ?? (newestFirst ? head + 1 : 0);
  const select = (kind?: string): StoredEvent[] => {
    const filters = { 'event_subjects.subject': subject && normalizeId(subject), actor, kind };
    const given = Object.entries(filters).filter(([, value]) => value);
    const [source, seq] = subject
      ? ['event_subjects CROSS JOIN events USING (seq)', 'event_subjects.seq']
      : ['events', 'seq'];
    const where = [`${seq} ${newestFirst ? '<' : '>'} ?`, ...given.map(([column]) => `${column} = ?`)].join(' AND ');
    const sql = `SELECT events.* FROM ${source} WHERE ${where} ORDER BY ${seq} ${newestFirst ? 'DESC' : ''} LIMIT ?`;
    return broker.all(sql, from, ...given.map(([, value]) => value), limit + 1);
  };
  const found = input.kind ? kindsMatching(broker, input.kind).flatMap(select) : select();
  const { rows, cursor } = pageOf(
    found.sort((a, b) => (newestFirst ? b.seq - a.seq : a.seq - b.seq)),
    limit,
  );
  const events = rows.map((event) => ({ ...event, body: JSON.parse(event.body) }));
  return { events, cursor, last: newestFirst || cursor === null ? String(head) : cursor };
}
