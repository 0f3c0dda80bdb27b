import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, lstatSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Home } from '../protocol/home.js';
import { needsSecret } from './definition.js';
import type { GateJob } from './gate-job.js';
import type { LogWriter } from './log-writer.js';
import { placeIn, type Scratch } from './scratch.js';

/**
 * One run's caches. Each slot has a set of its own, so no two live runs share a folder. A run that keeps its caches
 * takes them by renaming and gives them back the same way; any other run gets a copy.
 */
export class Caches {
  readonly #store: string;
  readonly #job: GateJob;
  readonly #scratch: Scratch;
  readonly #log: LogWriter;
  readonly #taken: string[] = [];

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
      const place = this.#place(cache);
      const stored = this.#stored(cache);
      if (!place || lstatSync(place, { throwIfNoEntry: false })) {
        this.#log.note(`the cache ${cache} is not used, since the commit has something at that path`);
        continue;
      }
      if (startsEmpty || !existsSync(stored)) await mkdir(place);
      else if (keepsCaches) await rename(stored, place);
      else await promisify(execFile)('cp', [...COPY, stored, place], { signal });
      if (keepsCaches && !startsEmpty) this.#taken.push(cache);
    }
  }

  /** A cache that cannot be kept costs the next run time, and changes no verdict. */
  async giveBack(): Promise<void> {
    for (const cache of this.#taken) {
      try {
        const place = this.#place(cache);
        if (!place || !lstatSync(place).isDirectory()) throw new Error('it is no longer a folder');
        await mkdir(dirname(this.#stored(cache)), { recursive: true });
        await rename(place, this.#stored(cache));
      } catch (error) {
        this.#log.note(`the cache ${cache} is not kept: ${(error as Error).message}`);
      }
    }
  }

  #place(cache: string): string | undefined {
    return cache.startsWith('~/')
      ? placeIn(this.#scratch.home, cache.slice(2))
      : placeIn(this.#scratch.checkout, cache);
  }

  #stored(cache: string): string {
    return join(this.#store, createHash('sha256').update(cache).digest('hex').slice(0, 16));
  }
}

const COPY = process.platform === 'linux' ? ['-a', '--reflink=auto'] : ['-a'];
