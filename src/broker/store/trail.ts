import { createHash } from 'node:crypto';
import type { EventBody, EventName } from '../../protocol/events/events.js';
import { type CandidateId, taskOf } from '../../protocol/ids.js';
import type { TrailEvent } from '../../protocol/operations/trail.js';
import type { TrailHead } from '../../protocol/verification.js';
import { type Broker, now } from './broker.js';
import { ANY_EVENT } from './changes.js';

export interface StoredEvent extends Omit<TrailEvent, 'body'> {
  body: string;
}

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

function subjectsOf(subject: string, body: Record<string, unknown>): Set<string> {
  const named = [subject, ...SUBJECT_FIELDS.map((field) => body[field])].filter((value) => typeof value === 'string');
  const tasks = named.filter((value): value is CandidateId => /^T-\d+\/\d+$/.test(value)).map(taskOf);
  return new Set([...named, ...tasks]);
}

/** Returns the event's place in the trail. One with no subject is found under its actor. */
export function appendEvent<Name extends EventName>(
  broker: Broker,
  kind: Name,
  actor: string,
  subject: string | null,
  body: EventBody<Name>,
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
