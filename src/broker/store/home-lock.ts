import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Home } from '../../protocol/home.js';
import { Refusal } from '../../protocol/refusal.js';

/** A handle that is collected loses its lock, so each is kept here until it is released. */
const handles = new Set<Database.Database>();

export function backupManifestOf({ root }: Home): string {
  return join(root, 'backup.json');
}

/**
 * Takes a lock that the kernel frees when this process dies, and returns its release.
 * Nothing else in the process may open the lock file: closing any descriptor of it would drop the lock.
 */
export function lockHome(home: Home): () => void {
  if (existsSync(backupManifestOf(home))) {
    throw new Refusal(
      'home-invalid',
      `${home.root} is a backup, whose decisions may since have been used or revoked.`,
      {
        next: 'Make a home of it: landgate restore BACKUP --home FOLDER',
      },
    );
  }
  const handle = new Database(home.lock, { timeout: 300 });
  try {
    handle.pragma('journal_mode = MEMORY');
    handle.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    handle.close();
    if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
    throw new Refusal('home-in-use', `Another Landgate process holds ${home.root}.`);
  }
  handles.add(handle);
  return () => {
    handles.delete(handle);
    handle.close();
  };
}
