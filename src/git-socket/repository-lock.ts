import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import type { Log } from './log.js';

const RETRY_MS = 25;

/** The sticky bit marks a lock folder as a service's own, so that the next service need not wait for it to go stale. */
const OWN_MARK = 0o1000;

const markingFs = { ...fs, mkdirSync: (path: string) => fs.mkdirSync(path, OWN_MARK | 0o700) };

/**
 * Takes the lock that other processes, such as a backup job, see and can take with proper-lockfile. It is a lease, so
 * no promise rests on it: the home lock keeps out a second service. Returns its release.
 */
export async function lockForOthers(gitDir: string, log: Log): Promise<() => void> {
  const onCompromised = (error: Error): void => log.warn({ err: error, gitDir }, 'the repository lock was taken away');
  for (;;) {
    try {
      const release = lockfile.lockSync(gitDir, { realpath: false, fs: markingFs, onCompromised });
      return () => {
        try {
          release();
        } catch (error) {
          onCompromised(error as Error);
        }
      };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
      await setTimeout(RETRY_MS);
    }
  }
}

export function clearOwnLock(gitDir: string): void {
  const folder = `${gitDir}.lock`;
  if ((fs.statSync(folder, { throwIfNoEntry: false })?.mode ?? 0) & OWN_MARK) fs.rmdirSync(folder);
}
