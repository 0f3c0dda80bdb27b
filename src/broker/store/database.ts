import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { shipped } from '../../protocol/home.js';
import { Refusal } from '../../protocol/refusal.js';

const MIGRATIONS = shipped('migrations');

/** A format is the number of migrations that have run, so a gap or a double in their numbers would skip one. */
function migrationsIn(folder: string): string[] {
  const names = readdirSync(folder)
    .filter((name) => name.endsWith('.sql'))
    .sort();
  const stray = names.find((name, index) => Number.parseInt(name, 10) !== index + 1);
  if (stray) throw new Error(`The migration ${stray} is out of sequence.`);
  return names.map((name) => join(folder, name));
}

export function formatOf(database: Database.Database): number {
  return database.pragma('user_version', { simple: true }) as number;
}

/** What SQLite throws for a file that is damaged, or is no database, as a refusal. */
export function damageIn(file: string, error: unknown): Refusal | undefined {
  if (!(error instanceof Database.SqliteError) || !/^SQLITE_(CORRUPT|NOTADB)/.test(error.code)) return undefined;
  return new Refusal('home-invalid', `${file} is damaged: ${error.message}.`, {
    next: 'Put a backup in its place: landgate restore BACKUP --replace',
  });
}

function openKnownFormat(file: string, newest: number, readonly: boolean): Database.Database {
  const database = new Database(file, { readonly });
  try {
    const format = formatOf(database);
    if (format <= newest) return database;
    throw new Refusal(
      'home-invalid',
      `${file} has format ${format}, and this Landgate reads formats up to ${newest}.`,
      {
        next: 'Upgrade Landgate.',
      },
    );
  } catch (error) {
    database.close();
    throw damageIn(file, error) ?? error;
  }
}

/** Runs every missing migration, or none. The record as it was stays beside it. */
function migrate(database: Database.Database, migrations: string[]): void {
  const format = formatOf(database);
  if (format === migrations.length) return;
  if (format > 0) {
    const copy = `${database.name}.format-${format}`;
    rmSync(copy, { force: true });
    database.prepare('VACUUM INTO ?').run(copy);
  }
  // SQLite changes a table by making it anew, which foreign keys would forbid. They cannot be switched in a transaction.
  database.pragma('foreign_keys = OFF');
  database.transaction(() => {
    for (const file of migrations.slice(format)) database.exec(readFileSync(file, 'utf8'));
    const [broken] = database.pragma('foreign_key_check') as { table: string }[];
    if (broken) throw new Error(`The migration leaves a row of ${broken.table} that points at nothing.`);
    database.pragma(`user_version = ${migrations.length}`);
  })();
}

/** Opens the record, and brings it up to the newest format. */
export function openDatabase(file: string, migrationsFolder = MIGRATIONS): Database.Database {
  const migrations = migrationsIn(migrationsFolder);
  const database = openKnownFormat(file, migrations.length, false);
  try {
    database.pragma('journal_mode = WAL');
    database.pragma('synchronous = FULL');
    // On macOS a plain sync stops at the drive's cache.
    database.pragma('fullfsync = ON');
    database.pragma('checkpoint_fullfsync = ON');
    migrate(database, migrations);
    database.pragma('foreign_keys = ON');
    // What undoes a nested transaction is of no use after a crash, and a landing would make a file for it.
    database.pragma('temp_store = MEMORY');
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** An empty record in place of a lost one would take every branch as it is, and issue every id again. */
export function requireRecord(file: string): void {
  if (existsSync(file) && statSync(file).size > 0) return;
  throw new Refusal('home-invalid', `There is no record at ${file}, or this user cannot see it.`, {
    next: 'Check --home. If the record is lost: landgate restore BACKUP --replace',
  });
}

/** Opens the record for reading, in the format that it has. Under WAL a reader never makes the service wait. */
export function readDatabase(file: string): Database.Database {
  requireRecord(file);
  const database = openKnownFormat(file, migrationsIn(MIGRATIONS).length, true);
  if (formatOf(database) > 0) return database;
  database.close();
  throw new Refusal('home-invalid', `${file} holds no record.`);
}
