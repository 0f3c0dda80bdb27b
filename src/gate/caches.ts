import { execFile } from 'node:child_process';
import { lstatSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { promisify } from 'node:util';
import type { Home } from '../protocol/home.js';
import { CacheStore, megabytesIn } from './cache-store.js';
import { needsSecret } from './definition.js';
import type { GateJob } from './gate-job.js';
import type { LogWriter } from './log-writer.js';
import { placeInRun, removeFolder, type Scratch } from './scratch.js';

/** One run's caches. A run works on copies, which are stored if it passes. */
export class Caches {
  readonly #store: CacheStore;
  readonly #job: GateJob;
  readonly #scratch: Scratch;
  readonly #log: LogWriter;
  readonly #toKeep: string[] = [];

  constructor(home: Home, job: GateJob, scratch: Scratch, log: LogWriter) {
    this.#store = new CacheStore(home.caches, job, scratch.root);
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
    const most = this.#job.gate.maxCacheMegabytes;
    if (most === undefined || fault || this.#toKeep.length === 0) return;
    await this.#trim(most).catch((error: Error) => this.#log.note(`the caches were not trimmed: ${error.message}`));
  }

  /** An edition that cannot be read must not stop the gate, since only a run that passes replaces it. */
  async #copy(cache: string, place: string, signal: AbortSignal): Promise<void> {
    try {
      // From version 9, GNU's cp shares blocks unasked where the file system can. No other cp has its flag for that.
      await this.#store.lend(cache, (edition) => promisify(execFile)('cp', ['-a', edition, place], { signal }));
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
    const most = this.#job.gate.maxCacheMegabytes;
    if (most === undefined) return this.#store.keep(cache, place);
    const size = await megabytesIn(place);
    if (size > most) {
      // With its last edition kept, it would be too large after every later run.
      this.#store.forget(cache);
      this.#log.note(`the cache ${cache} is dropped: it has ${Math.ceil(size)} MB, and maxCacheMegabytes is ${most}`);
    } else this.#store.keep(cache, place, size);
  }

  async #trim(most: number): Promise<void> {
    const discarded = await this.#store.trim(most);
    if (discarded > 0) this.#log.note(`the oldest caches (${discarded}) are dropped: maxCacheMegabytes is ${most}`);
  }
}
