import Database from 'better-sqlite3';
import type { Broker } from '../../broker/store/broker.js';
import { readDatabase } from '../../broker/store/database.js';
import { trailHead } from '../../broker/store/trail.js';
import type { TaskId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { TrailHead } from '../../protocol/verification.js';

/** What happened after a backup, as far as a restore must respect it. */
export interface SinceBackup {
  /** Whether it was read from the record that is replaced, and not estimated. */
  known: boolean;
  /** The last id that each table may have issued. Of two entries for one table, the higher counts. */
  counters: [table: string, last: number][];
  /** The last round that each task may have had. */
  rounds: [task: TaskId, last: number][];
  revokedHashes: string[];
  revokedInstances: string[];
}

const COUNTERS = `SELECT name, coalesce(seq, 0) FROM sqlite_schema LEFT JOIN sqlite_sequence USING (name)
  WHERE sql LIKE '%GENERATED ALWAYS AS%|| seq%'`;
const ROUNDS = 'SELECT id, skippedRounds + (SELECT count(*) FROM candidates WHERE task = tasks.id) FROM tasks';
const REVOKED_SINCE = "SELECT DISTINCT subject FROM events WHERE kind = 'instance.revoked' AND seq > ?";

function pairs<Key>(database: Database.Database, sql: string): [Key, number][] {
  return database.prepare<[], [Key, number]>(sql).raw().all();
}

function holds(later: Database.Database, { seq, hash }: TrailHead): boolean {
  return later.prepare('SELECT 1 FROM events WHERE seq = ? AND hash = ?').get(seq, hash) !== undefined;
}

/** What the record that is replaced can tell, if it can be read. It tells all only if it grew out of the restored one. */
function readReplaced(restored: Broker, file: string): SinceBackup | undefined {
  let later: Database.Database | undefined;
  try {
    later = readDatabase(file);
    return {
      known: holds(later, trailHead(restored)),
      counters: pairs(later, COUNTERS),
      rounds: pairs(later, ROUNDS),
      revokedHashes: later.prepare<[], string>('SELECT hash FROM tokens WHERE revokedAt IS NOT NULL').pluck().all(),
      revokedInstances: later.prepare<[number], string>(REVOKED_SINCE).pluck().all(trailHead(restored).seq),
    };
  } catch (error) {
    if (error instanceof Refusal || error instanceof Database.SqliteError) return undefined;
    throw error;
  } finally {
    later?.close();
  }
}

/**
 * Without a record of the time since the backup, it allows for more ids than a service issues in that time. The gap
 * grows with time so that a second restore of one backup also clears the ids that followed the first.
 */
export function findSinceBackup(restored: Broker, replacedRecord: string, takenAt: string): SinceBackup {
  const read = readReplaced(restored, replacedRecord);
  if (read?.known) return read;
  const seconds = Math.max(0, Math.ceil((Date.now() - Date.parse(takenAt)) / 1000));
  const skipIds = ([table, last]: [string, number]): [string, number] => [
    table,
    last + (10_000 + 10 * seconds) * (table === 'messages' ? 100 : 1),
  ];
  const skipRounds = ([task, last]: [TaskId, number]): [TaskId, number] => [task, last + 100 + Math.ceil(seconds / 10)];
  return {
    known: false,
    counters: [...pairs<string>(restored.database, COUNTERS).map(skipIds), ...(read?.counters ?? [])],
    rounds: [...pairs<TaskId>(restored.database, ROUNDS).map(skipRounds), ...(read?.rounds ?? [])],
    revokedHashes: read?.revokedHashes ?? [],
    revokedInstances: read?.revokedInstances ?? [],
  };
}

export function skipIssuedIds(broker: Broker, { counters, rounds }: SinceBackup): void {
  for (const [table, last] of counters) {
    const updated = broker.run('UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?', BigInt(last), table);
    if (updated === 0) broker.run('INSERT INTO sqlite_sequence VALUES (?, ?)', table, BigInt(last));
  }
  const sql = `UPDATE tasks
    SET skippedRounds = max(skippedRounds, ? - (SELECT count(*) FROM candidates WHERE task = tasks.id))
    WHERE id = ? AND state = 'open'`;
  for (const [task, last] of rounds) broker.run(sql, last, task);
}
