import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, statSync, utimesSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { GateJob } from './gate-job.js';

/** One stored state of a cache: the folder `SHELF/KEY.N`. One named just `KEY` was stored unjudged, and is never read. */
interface Edition {
  path: string;
  number: number;
}

/** How many runs are copying each edition. One process has all the runs of a home. */
const readers = new Map<string, number>();

/** An edition never changes, so it is measured once. */
const sizes = new Map<string, number>();

const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

const pathsIn = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

const keptAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const latestFirst = (one: string, other: string): number => keptAt(other) - keptAt(one);

/** Newest first. */
function editionsOn(shelf: string, cache: string): Edition[] {
  return pathsIn(shelf)
    .filter((path) => basename(path).startsWith(hashOf(cache)))
    .map((path) => ({ path, number: Number(basename(path).split('.')[1]) || 0 }))
    .sort((one, other) => other.number - one.number);
}

export async function megabytesIn(folder: string): Promise<number> {
  // Where du cannot read a folder, it fails and still prints the sum of the rest.
  const { stdout } = await promisify(execFile)('du', ['-sk', folder]).catch((error: { stdout?: string }) => error);
  return (Number.parseInt(stdout ?? '', 10) || 0) / 1024;
}

/**
 * A project's stored caches, as one run sees them. The plain steps have a shelf for each slot, and a job has one for all
 * its slots. That one goes by the job's inputs too, so that no cache brings back a file that the job has lost.
 */
export class CacheStore {
  readonly #root: string;
  readonly #shelf: string;
  readonly #isJob: boolean;
  /** What is moved here is removed when the run is over. */
  readonly #bin: string;

  constructor(caches: string, { project, slot, job }: GateJob, bin: string) {
    this.#root = join(caches, project);
    this.#shelf = join(this.#root, job ? `job-${hashOf(JSON.stringify([job.name, job.inputs]))}` : String(slot));
    this.#isJob = job !== undefined;
    this.#bin = bin;
  }

  /** Lends the newest edition, if there is one. A slot that has none borrows the latest of another slot. */
  async lend(cache: string, read: (edition: string) => Promise<unknown>): Promise<void> {
    const newestOn = (shelf: string): string[] =>
      editionsOn(shelf, cache).flatMap(({ path, number }, index) => (index === 0 && number > 0 ? path : []));
    const slots = this.#isJob ? [] : pathsIn(this.#root).filter((shelf) => /^\d+$/.test(basename(shelf)));
    const [edition] = [...newestOn(this.#shelf), ...slots.flatMap(newestOn).sort(latestFirst)];
    if (!edition) return;
    readers.set(edition, (readers.get(edition) ?? 0) + 1);
    await read(edition).finally(() => {
      const others = (readers.get(edition) ?? 1) - 1;
      if (others > 0) readers.set(edition, others);
      else readers.delete(edition);
    });
  }

  /** One rename makes the folder the next edition, so a kill at any instant leaves a good one in place. */
  keep(cache: string, folder: string, megabytes?: number): void {
    const earlier = editionsOn(this.#shelf, cache);
    const edition = join(this.#shelf, `${hashOf(cache)}.${(earlier[0]?.number ?? 0) + 1}`);
    mkdirSync(this.#shelf, { recursive: true });
    utimesSync(folder, new Date(), new Date());
    renameSync(folder, edition);
    if (megabytes === undefined) sizes.delete(edition);
    else sizes.set(edition, megabytes);
    for (const { path } of earlier) this.#discard(path);
  }

  forget(cache: string): void {
    for (const { path } of editionsOn(this.#shelf, cache)) this.#discard(path);
  }

  /** Discards the editions that were kept longest ago, until the rest fit. Returns how many went. */
  async trim(mostMegabytes: number): Promise<number> {
    const editions = (): string[] => pathsIn(this.#root).flatMap(pathsIn);
    for (const edition of editions()) if (!sizes.has(edition)) sizes.set(edition, await megabytesIn(edition));
    let total = 0;
    let discarded = 0;
    for (const edition of editions().sort(latestFirst)) {
      total += sizes.get(edition) ?? 0;
      if (total > mostMegabytes && this.#discard(edition)) discarded++;
    }
    return discarded;
  }

  /** An edition that stays, because it is being copied or cannot be moved, is tried again by the next run that passes. */
  #discard(edition: string): boolean {
    if (readers.has(edition)) return false;
    try {
      renameSync(edition, join(this.#bin, `${basename(dirname(edition))}-${basename(edition)}`));
    } catch {
      return false;
    }
    sizes.delete(edition);
    return true;
  }
}
