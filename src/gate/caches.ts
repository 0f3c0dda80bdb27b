import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Home } from '../protocol/home.js';
import { needsSecret } from './definition.js';
import type { GateJob } from './gate-job.js';
import type { LogWriter } from './log-writer.js';
import { placeInRun, removeFolder, type Scratch } from './scratch.js';

/**
 * One run's caches. Each slot has a set of its own, so no two live runs share a folder. A run works on a copy. If it
 * passes, one rename makes that copy the next edition, `KEY.N`, so a kill at any instant leaves a good one in place.
 * A folder named just `KEY` was stored whatever its run's result, and is never read.
 */
export class Caches {
  readonly #store: string;
  readonly #job: GateJob;
  readonly #scratch: Scratch;
  readonly #log: LogWriter;
  readonly #toKeep: string[] = [];

  constructor(home: Home, job: GateJob, scratch: Scratch, log: LogWriter) {
    this.#store = join(home.caches, job.project, String(job.slot));
    this.#job = job;
    this.#scratch = scratch;
    this.#log = log;
  }

  async take(signal: AbortSignal): Promise<void> {
    const { gate, reviewed, keepsCaches } = this.#job;
    // A run that had secrets may have left one in a cache.
    const startsEmpty = !reviewed && needsSecret(gate, gate.steps);
    for (const cache of gate.caches ?? []) {
      const place = placeInRun(this.#scratch, cache);
      if (!place || lstatSync(place, { throwIfNoEntry: false })) {
        this.#log.note(`the cache ${cache} is not used, since the commit has something at that path`);
        continue;
      }
      if (!startsEmpty) await this.#copy(cache, place, signal);
      await mkdir(place, { recursive: true });
      if (keepsCaches && !startsEmpty) this.#toKeep.push(cache);
    }
  }

  /** Keeps what the run left, unless there is a `fault`. Failing to costs the next run time, and changes no verdict. */
  async keepUnless(fault: string | undefined): Promise<void> {
    for (const cache of this.#toKeep) {
      const obstacle = fault ?? (await this.#keep(cache).catch((error: Error) => error.message));
      if (obstacle) this.#log.note(`the cache ${cache} stays as it was before this run: ${obstacle}`);
    }
  }

  /** An edition that cannot be read must not stop the gate, since only a run that passes replaces it. */
  async #copy(cache: string, place: string, signal: AbortSignal): Promise<void> {
    const { newest } = this.#editions(cache);
    if (newest === 0) return;
    try {
      // From version 9, GNU's cp shares blocks unasked where the file system can. No other cp has its flag for that.
      await promisify(execFile)('cp', ['-a', this.#edition(cache, newest), place], { signal });
    } catch (error) {
      signal.throwIfAborted();
      const [cause] = ((error as { stderr?: string }).stderr || (error as Error).message).split('\n');
      this.#log.note(`the cache ${cache} starts empty, since it could not be copied: ${cause}`);
      await removeFolder(place);
    }
  }

  async #keep(cache: string): Promise<void> {
    const place = placeInRun(this.#scratch, cache);
    if (!place || !lstatSync(place).isDirectory()) throw new Error('it is no longer a folder');
    const { names, newest } = this.#editions(cache);
    await mkdir(this.#store, { recursive: true });
    await rename(place, this.#edition(cache, newest + 1));
    // These go when the scratch does. One that stays is never read, and the next run that passes tries again.
    await Promise.allSettled(names.map((name) => rename(join(this.#store, name), join(this.#scratch.root, name))));
  }

  /** What is stored of a cache. `newest` is 0 if it has no edition. */
  #editions(cache: string): { names: string[]; newest: number } {
    const names = existsSync(this.#store)
      ? readdirSync(this.#store).filter((name) => name.startsWith(keyOf(cache)))
      : [];
    return { names, newest: Math.max(0, ...names.map((name) => Number(name.split('.')[1]) || 0)) };
  }

  #edition(cache: string, number: number): string {
    return join(this.#store, `${keyOf(cache)}.${number}`);
  }
}

function keyOf(cache: string): string {
  return createHash('sha256').update(cache).digest('hex').slice(0, 16);
}
