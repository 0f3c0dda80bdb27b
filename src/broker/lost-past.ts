import { existsSync } from 'node:fs';
import Database from 'better-sqlite3';
import type { TaskId, TokenId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { checkHead } from './audit/check-chain.js';
import type { Broker } from './broker.js';
import { readDatabase } from './database.js';
import { trailHead } from './trail.js';

/** What happened after a backup, as far as a restore must respect it. */
export interface LostPast {
  /** Whether it was read from the record that is replaced, and not estimated. */
  known: boolean;
  /** The last id that each table may have issued. */
  counters: Map<string, number>;
  /** The last round that each task may have had. */
  rounds: Map<TaskId, number>;
  revokedTokens: TokenId[];
}

const COUNTERS = `SELECT name, coalesce(seq, 0) FROM sqlite_schema LEFT JOIN sqlite_sequence USING (name)
  WHERE sql LIKE '%GENERATED ALWAYS AS%|| seq%'`;
const ROUNDS = 'SELECT id, skippedRounds + (SELECT count(*) FROM candidates WHERE task = tasks.id) FROM tasks';

function pairs<Key>(database: Database.Database, sql: string): [Key, number][] {
  return database.prepare<[], [Key, number]>(sql).raw().all();
}

/** Reads it from a later record, if that is sound and grew out of the restored one. */
export function readLostPast(restored: Broker, file: string): LostPast | undefined {
  if (!existsSync(file)) return undefined;
  let later: Database.Database | undefined;
  try {
    later = readDatabase(file);
    checkHead(later, trailHead(restored), 'The backup');
    const revoked = later.prepare<[], TokenId>('SELECT id FROM tokens WHERE revokedAt IS NOT NULL').pluck();
    const [counters, rounds] = [new Map(pairs<string>(later, COUNTERS)), new Map(pairs<TaskId>(later, ROUNDS))];
    return { known: true, counters, rounds, revokedTokens: revoked.all() };
  } catch (error) {
    if (error instanceof Refusal || error instanceof Database.SqliteError) return undefined;
    throw error;
  } finally {
    later?.close();
  }
}

/**
 * Allows for more ids than a service issues in the time since the backup. The gap grows with time so that a second
 * restore of one backup also clears the ids that followed the first.
 */
export function estimateLostPast({ database }: Broker, takenAt: string): LostPast {
  const seconds = Math.max(0, Math.ceil((Date.now() - Date.parse(takenAt)) / 1000));
  const gap = (table: string): number => (10_000 + 10 * seconds) * (table === 'messages' ? 100 : 1);
  return {
    known: false,
    counters: new Map(pairs<string>(database, COUNTERS).map(([table, last]) => [table, last + gap(table)])),
    rounds: new Map(pairs<TaskId>(database, ROUNDS).map(([task, last]) => [task, last + 100 + Math.ceil(seconds / 10)])),
    revokedTokens: [],
  };
}

export function skipLostIds(broker: Broker, { counters, rounds }: LostPast): void {
  for (const [table, last] of counters) {
    const updated = broker.run('UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?', BigInt(last), table);
    if (updated === 0) broker.run('INSERT INTO sqlite_sequence VALUES (?, ?)', table, BigInt(last));
  }
  const sql = `UPDATE tasks SET skippedRounds = ? - (SELECT count(*) FROM candidates WHERE task = tasks.id)
    WHERE id = ? AND state = 'open'`;
  for (const [task, last] of rounds) broker.run(sql, last, task);
}
