import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { gitLines, runGit } from '../../git/start-git.js';
import type { Repository } from '../../git-socket/repository/repository.js';

/** How much may pile up before it is packed. */
export const TOLERATED = { looseRefs: 200, looseObjects: 1000, packs: 20 } as const;

/** One core and bounded memory, which leaves the rest to landings and gates. */
const FRUGAL = { 'pack.threads': '1', 'pack.windowMemory': '128m', 'repack.writeBitmaps': 'false' };

/** Each fetch and push opens every loose ref, and each candidate adds one. */
export async function looseRefsIn(gitDir: string): Promise<number> {
  // A folder that git removes during the walk fails it, and the next look counts again.
  const entries = await readdir(join(gitDir, 'refs'), { recursive: true, withFileTypes: true }).catch(() => []);
  return entries.filter((entry) => entry.isFile()).length;
}

/** It changes no ref's value, so it needs no lock. It is never cut off, which could leave packed-refs locked. */
export async function packRefs({ gitDir, writers }: Repository): Promise<void> {
  if ((await looseRefsIn(gitDir)) <= TOLERATED.looseRefs) return;
  await runGit(gitDir, ['pack-refs', '--all'], { descriptors: [writers.descriptor] });
}

/** A geometric repack keeps every object, whether or not a ref leads to it, so it needs no lock. */
export async function packObjects({ gitDir }: Repository, signal: AbortSignal): Promise<void> {
  const counts = Object.fromEntries((await gitLines(gitDir, ['count-objects', '-v'])).map((line) => line.split(': ')));
  if (Number(counts.count) <= TOLERATED.looseObjects && Number(counts.packs) <= TOLERATED.packs) return;
  await runGit(gitDir, ['repack', '-d', '-q', '-n', '--geometric=2'], { config: FRUGAL, signal });
}
