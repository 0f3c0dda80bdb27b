import type Database from 'better-sqlite3';
import { hashEvent, type StoredEvent } from '../../broker/store/trail.js';
import { type TrailHead, unexplained } from '../../protocol/verification.js';

type Row = [number, string, string, string, string | null, string, string];

/** The rest of the record remembers places in the trail, and so shows how long it has been. */
const FURTHEST_PLACE = `SELECT max(seq) FROM (
  SELECT seq FROM sqlite_sequence WHERE name = 'events' UNION ALL
  SELECT max(seq) FROM event_subjects UNION ALL
  SELECT max(movedSeq) FROM branches UNION ALL
  SELECT max(coalesce(endedSeq, queuedSeq)) FROM landings UNION ALL
  SELECT max(endedSeq) FROM gate_runs)`;

function missing(first: number, last: number): never {
  const events = first === last ? `Event ${first} is` : `Events ${first} to ${last} are`;
  return unexplained('trail', `${events} missing from the trail.`, { seq: first });
}

/** Hands each event to `hear` once its link in the hash chain holds. It keeps one event in memory at a time. */
export function checkChain(database: Database.Database, hear: (event: StoredEvent) => void): TrailHead {
  const furthest = Number(database.prepare(FURTHEST_PLACE).pluck().get());
  const rows = database.prepare<[], Row>('SELECT seq, at, kind, actor, subject, body, hash FROM events ORDER BY seq');
  let head = { seq: 0, hash: '' };
  for (const [seq, at, kind, actor, subject, body, hash] of rows.raw().iterate()) {
    const event = { seq, at, kind, actor, subject, body, hash };
    if (seq > head.seq + 1) missing(head.seq + 1, seq - 1);
    if (hashEvent(head.hash, event) !== hash) {
      unexplained('trail', `Event ${seq} does not match its hash: it, or the event before it, was changed.`, { seq });
    }
    hear(event);
    head = event;
  }
  if (furthest > head.seq || head.seq === 0) missing(head.seq + 1, Math.max(furthest, 1));
  return { seq: head.seq, hash: head.hash };
}

/** Anyone who can write the record can also hash it anew. Only a head that was kept elsewhere shows that. */
export function checkHead(database: Database.Database, { seq, hash }: TrailHead, keeper: string): void {
  const found = database.prepare('SELECT hash FROM events WHERE seq = ?').pluck().get(seq);
  if (found === hash) return;
  const fate = found ? 'which has another hash now: the trail was rewritten' : 'which is gone: the trail was cut short';
  unexplained('trail', `${keeper} names event ${seq}, ${fate}.`, { seq });
}
