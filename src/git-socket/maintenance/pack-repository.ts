import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { gitLines, runGit } from '../../git/start-git.js';
import type { Repository } from '../repository.js';

/** How much may pile up before it is packed. */
export interface Clutter {
  looseObjects: number;
  packs: number;
  looseRefs: number;
}

const TOLERATED: Clutter = { looseObjects: 1000, packs: 20, looseRefs: 200 };

/** One core and bounded memory, which leaves the rest to landings and gates. */
const FRUGAL = { 'pack.threads': '1', 'pack.windowMemory': '128m', 'repack.writeBitmaps': 'false' };

export async function clutterIn(gitDir: string): Promise<Clutter> {
  const counts = Object.fromEntries((await gitLines(gitDir, ['count-objects', '-v'])).map((line) => line.split(': ')));
  const entries = await readdir(join(gitDir, 'refs'), { recursive: true, withFileTypes: true }).catch(() => []);
  const looseRefs = entries.filter((entry) => entry.isFile()).length;
  return { looseObjects: Number(counts.count), packs: Number(counts.packs), looseRefs };
}

/**
 * Packs what has piled up. It takes no lock, since neither step changes what a ref says, and a geometric repack keeps
 * every object whether or not a ref leads to it.
 */
export async function packRepository(
  { gitDir, writers }: Pick<Repository, 'gitDir' | 'writers'>,
  signal: AbortSignal,
  tolerated = TOLERATED,
): Promise<void> {
  const found = await clutterIn(gitDir);
  // It is short, and is never cut off, which could leave packed-refs locked.
  if (found.looseRefs > tolerated.looseRefs) {
    await runGit(gitDir, ['pack-refs', '--all'], { descriptors: [writers.descriptor] });
  }
  if (found.looseObjects > tolerated.looseObjects || found.packs > tolerated.packs) {
    await runGit(gitDir, ['repack', '-d', '-q', '-n', '--geometric=2'], { config: FRUGAL, signal });
  }
}
