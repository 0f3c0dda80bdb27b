import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import { projectBusy } from '../../broker/settings/outages.js';
import { DEADLINES } from '../../protocol/limits.js';
import type { Refusal } from '../../protocol/refusal.js';
import type { Log } from './log.js';

const RETRY_MS = 25;

/** The sticky bit marks a lock folder as a service's own, so that the next service need not wait for it to go stale. */
const OWN_MARK = 0o1000;

const markingFs = { ...fs, mkdirSync: (path: string) => fs.mkdirSync(path, OWN_MARK | 0o700) };

/**
 * Takes the lock that other processes, such as a backup job, see and can take with proper-lockfile. It is a lease, so
 * no promise rests on it: the home lock keeps out a second service. Returns its release, or nothing if another has it.
 */
function lockForOthers(gitDir: string, log: Log): (() => void) | undefined {
  const onCompromised = (error: Error): void => log.warn({ err: error, gitDir }, 'the repository lock was taken away');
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
    if ((error as NodeJS.ErrnoException).code === 'ELOCKED') return undefined;
    throw error;
  }
}

function clearOwnLock(gitDir: string): void {
  const folder = `${gitDir}.lock`;
  if ((fs.statSync(folder, { throwIfNoEntry: false })?.mode ?? 0) & OWN_MARK) fs.rmdirSync(folder);
}

/** A project's lock, given out in order of arrival. A waiter that passes its deadline leaves, and its work never runs. */
export class RepositoryLock {
  readonly #project: string;
  readonly #gitDir: string;
  readonly #log: Log;
  readonly #waiters = new Set<() => void>();
  #lastInLine: Promise<void> = Promise.resolve();
  #heldSince: number | undefined;
  /** What the last waiter to give up was told, until a turn ends. */
  #missed: Refusal | undefined;
  /** Set while the lock that other processes see is held. It passes from one waiter to the next. */
  #releaseForOthers: (() => void) | undefined;
  #everTaken = false;
  #waitsEnded = false;

  constructor(project: string, gitDir: string, log: Log) {
    this.#project = project;
    this.#gitDir = gitDir;
    this.#log = log;
  }

  /** Set while the lock has been held for longer than anyone waits. */
  get stall(): Refusal | undefined {
    const heldMs = performance.now() - (this.#heldSince ?? Infinity);
    return heldMs > DEADLINES.repositoryLock * 1000 ? projectBusy(this.#project, this.#whyNot()) : this.#missed;
  }

  /** Resolves when everyone now in line has had the lock, or has given up. */
  get idle(): Promise<void> {
    return this.#lastInLine;
  }

  run<Result>(work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const leave = (): boolean => {
        clearTimeout(deadline);
        return this.#waiters.delete(giveUp);
      };
      const giveUp = (): void => {
        leave();
        this.#missed = projectBusy(this.#project, this.#whyNot());
        reject(this.#missed);
      };
      const deadline = setTimeout(giveUp, this.#waitsEnded ? 0 : DEADLINES.repositoryLock * 1000);
      this.#waiters.add(giveUp);
      const turn = async (): Promise<void> => {
        while (this.#waiters.has(giveUp)) {
          const release = this.#take();
          if (release && leave()) return resolve(await work().finally(release));
          await sleep(RETRY_MS);
        }
      };
      this.#lastInLine = this.#lastInLine.then(turn).catch((error: unknown) => {
        leave();
        reject(error);
      });
    });
  }

  /** For a service that is stopping: from now on the lock is had at once, or not at all. */
  endWaits(): void {
    this.#waitsEnded = true;
    for (const giveUp of this.#waiters) giveUp();
  }

  #take(): (() => void) | undefined {
    if (!this.#everTaken) clearOwnLock(this.#gitDir);
    const release = (this.#releaseForOthers ??= lockForOthers(this.#gitDir, this.#log));
    if (!release) return undefined;
    this.#everTaken = true;
    this.#heldSince = performance.now();
    return () => {
      this.#heldSince = undefined;
      this.#missed = undefined;
      if (this.#waiters.size > 0) return;
      this.#releaseForOthers = undefined;
      release();
    };
  }

  #whyNot(): string {
    if (this.#waitsEnded) return 'The service is stopping.';
    const holder = this.#heldSince === undefined ? `Another program holds ${this.#gitDir}.lock` : 'Earlier work has it';
    return `Its lock was not free within ${DEADLINES.repositoryLock} s. ${holder}.`;
  }
}
