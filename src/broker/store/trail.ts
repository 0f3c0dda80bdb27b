import { createHash } from 'node:crypto';
import { type CandidateId, normalizeId, taskOf } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import type { TrailEvent } from '../../protocol/operations/trail.js';
import type { TrailHead } from '../../protocol/verification.js';
import { type Broker, now } from './broker.js';
import { ANY_EVENT } from './changes.js';
import { pageOf, seqOf } from './paging.js';

export interface StoredEvent extends Omit<TrailEvent, 'body'> {
  body: string;
}

export type EventBody = Record<string, unknown>;

/** An event is also found under whatever these fields of its body name. */
const SUBJECT_FIELDS = ['project', 'task', 'candidate', 'decision', 'landing', 'run', 'instance'];

export function hashEvent(
  previous: string,
  { seq, at, kind, actor, subject, body }: Omit<StoredEvent, 'hash'>,
): string {
  return createHash('sha256')
    .update(JSON.stringify([previous, seq, at, kind, actor, subject, body]))
    .digest('hex');
}

export function trailHead(broker: Broker): TrailHead {
  return broker.one('SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1') ?? { seq: 0, hash: '' };
}

function subjectsOf(subject: string, body: EventBody): Set<string> {
  const named = [subject, ...SUBJECT_FIELDS.map((field) => body[field])].filter((value) => typeof value === 'string');
  const tasks = named.filter((value): value is CandidateId => /^T-\d+\/\d+$/.test(value)).map(taskOf);
  return new Set([...named, ...tasks]);
}

/** Returns the event's place in the trail. One with no subject is found under its actor. */
export function appendEvent(
  broker: Broker,
  kind: string,
  actor: string,
  subject: string | null,
  body: EventBody = {},
): number {
  return broker.atomically(() => {
    const head = trailHead(broker);
    // SQLite stores UTF-8, which has no lone surrogates, and the hash must be of what is stored.
    const stored = subject === null ? null : Buffer.from(subject).toString();
    // Should someone have cut off the end of the trail, the gap stays for `verify` to find.
    const [issued = 0] = broker.column<number>("SELECT seq FROM sqlite_sequence WHERE name = 'events'");
    const seq = Math.max(head.seq, issued) + 1;
    const event = { seq, at: now(), kind, actor, subject: stored, body: JSON.stringify(body) };
    broker.run('INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)', ...Object.values(event), hashEvent(head.hash, event));
    const subjects = subjectsOf(stored ?? actor, body);
    for (const name of subjects) broker.run('INSERT OR IGNORE INTO event_subjects VALUES (?, ?)', name, event.seq);
    broker.changes.announce([ANY_EVENT, ...subjects]);
    return event.seq;
  });
}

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
