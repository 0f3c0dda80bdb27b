import { readdirSync, readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { shipped } from '../protocol/home.js';
import { Refusal } from '../protocol/refusal.js';

/** Opens the record, and brings it up to the newest format. The format's version is the number of migrations run. */
export function openDatabase(file: string): Database.Database {
  const migrations = readdirSync(shipped('migrations')).sort();
  const database = new Database(file);
  const version = database.pragma('user_version', { simple: true }) as number;
  if (version > migrations.length) {
    database.close();
    throw new Refusal(
      'home-invalid',
      `${file} has format ${version}, and this Landgate reads formats up to ${migrations.length}.`,
      { next: 'Upgrade Landgate.' },
    );
  }
  database.pragma('journal_mode = WAL');
  database.pragma('synchronous = FULL');
  database.pragma('foreign_keys = ON');
  if (version < migrations.length) {
    database.transaction(() => {
      for (const name of migrations.slice(version)) database.exec(readFileSync(shipped('migrations', name), 'utf8'));
      database.pragma(`user_version = ${migrations.length}`);
    })();
  }
  return database;
}
