import { execFileSync } from 'node:child_process';
import { DEADLINES } from '../protocol/limits.js';
import { type Kind, kindOf } from './command-kinds.js';
import { GitFailure } from './git-failure.js';

/** A git takes up to four descriptors, so the pool leaves three quarters of them to connections and gates. */
const DESCRIPTORS_PER_PLACE = 16;
const FEWEST_PLACES = 8;
const MOST_PLACES = 256;

/**
 * The part of the pool that each kind may fill. A git may wait for one of a later kind, as a push does for what its
 * hooks run, and never for one of its own. The long kinds add up to less than the whole, so short ones always move.
 * One repository's parts do too, so the others move when all its gits stall.
 */
const SHARES: Record<Kind, { all: number; repository: number }> = {
  client: { all: 3 / 8, repository: 1 / 4 },
  remote: { all: 1 / 4, repository: 1 / 8 },
  bulk: { all: 1 / 4, repository: 1 / 8 },
  short: { all: 1, repository: 1 / 4 },
};

interface Place {
  gitDir: string;
  kind: Kind;
}

interface Wait {
  signal?: AbortSignal;
  /** By `performance.now()`, for a caller that has already waited elsewhere. */
  since?: number;
}

/** A kept process between two requests. */
interface Idle {
  stop(): void;
}

/** Bounds the git processes of all projects together. */
export class GitPool {
  readonly #size: number;
  readonly #taken = new Set<Place>();
  /** In order of arrival, each with the call that admits it. */
  readonly #waiting = new Map<Place, () => void>();
  /** Least recently used first. */
  readonly #idle = new Set<Idle>();

  constructor(size: number) {
    this.#size = size;
  }

  /** Waits for a place, and returns the way to leave it. */
  async enter(gitDir: string, args: string[], { signal, since = performance.now() }: Wait = {}): Promise<() => void> {
    signal?.throwIfAborted();
    const place = { gitDir, kind: kindOf(args) };
    const seconds = ['short', 'client'].includes(place.kind) ? DEADLINES.gitCommand : DEADLINES.gitBulkCommand;
    const late = (): Error => new GitFailure(args[0], `Git's turn did not come within ${seconds} seconds.`, 1, true);
    const left = since + seconds * 1000 - performance.now();
    if (left <= 0) throw late();
    if (this.#fits(place)) return this.take(gitDir, place.kind);
    return new Promise((resolve, reject) => {
      const endWait = (settle: () => void) => (): void => {
        this.#waiting.delete(place);
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
        settle();
      };
      const abort = endWait(() => reject(signal?.reason));
      const giveUp = endWait(() => reject(late()));
      const admit = endWait(() => resolve(this.take(gitDir, place.kind)));
      const timer = setTimeout(giveUp, left);
      signal?.addEventListener('abort', abort);
      this.#waiting.set(place, admit);
    });
  }

  /** Takes a place whether or not one is free, and returns the way to leave it. */
  take(gitDir: string, kind: Kind): () => void {
    const place = { gitDir, kind };
    this.#taken.add(place);
    return () => {
      this.#taken.delete(place);
      for (const [next, admit] of this.#waiting) {
        if (this.#taken.size >= this.#size) break;
        if (this.#fits(next)) admit();
      }
    };
  }

  /** The process stays, with no place of its own, until it is used again or its room is needed. */
  park(idle: Idle): void {
    this.#idle.add(idle);
  }

  /** Returns false if the process was not parked, or has been stopped since. */
  unpark(idle: Idle): boolean {
    return this.#idle.delete(idle);
  }

  /** Comes before each new process. */
  makeRoom(): void {
    for (const idle of this.#idle) {
      if (this.#taken.size + this.#idle.size <= this.#size) return;
      this.#idle.delete(idle);
      idle.stop();
    }
  }

  #fits({ gitDir, kind }: Place): boolean {
    const alike = [...this.#taken].filter((place) => place.kind === kind);
    const own = alike.filter((place) => place.gitDir === gitDir);
    const most = (share: number): number => Math.floor(share * this.#size);
    const { all, repository } = SHARES[kind];
    return this.#taken.size < this.#size && alike.length < most(all) && own.length < most(repository);
  }
}

function placesAllowed(): number {
  // Node has no call for its limit of open files, which a child inherits. The answer may be "unlimited".
  const limit = Number(execFileSync('/bin/sh', ['-c', 'ulimit -n'], { env: {}, encoding: 'utf8' })) || Infinity;
  return Math.max(FEWEST_PLACES, Math.min(MOST_PLACES, Math.floor(limit / DESCRIPTORS_PER_PLACE)));
}

let pool: GitPool | undefined;

/** Descriptors are limited for each process, so that is what has a pool. */
export function gitPool(): GitPool {
  pool ??= new GitPool(placesAllowed());
  return pool;
}
