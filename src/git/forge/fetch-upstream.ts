import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { CommitId } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import { Refusal } from '../../protocol/refusal.js';
import { type Forge, forgeFailed, reachForge } from './reach-forge.js';

const LOOK_MS = 100;

function bytesIn(folder: string): number {
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0);
  return sizes.reduce((sum, size) => sum + size, 0);
}

/**
 * Brings in a commit that upstream advertises, with its history. It writes no ref. Git has no limit for a fetch, so
 * the pack arrives in a folder of its own, which is watched, and joins the repository only when it is whole.
 */
export async function fetchUpstream(
  gitDir: string,
  forge: Forge,
  commit: CommitId,
  signal: AbortSignal,
  config: Record<string, string>,
): Promise<void> {
  const objects = join(gitDir, 'objects');
  const quarantine = mkdtempSync(join(objects, 'tmp_objdir-fetch-'));
  const packs = join(quarantine, 'pack');
  mkdirSync(packs);
  const stop = new AbortController();
  let isTooLarge = false;
  const look = (): void => {
    isTooLarge ||= bytesIn(packs) > LIMITS.pushBytes;
    if (isTooLarge || signal.aborted) stop.abort();
  };
  const watch = setInterval(look, LOOK_MS);
  try {
    const args = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--', forge.url, commit];
    const { ok, said } = await reachForge(gitDir, forge, args, {
      signal: stop.signal,
      config: { ...config, 'fetch.unpackLimit': '1' },
      env: { GIT_OBJECT_DIRECTORY: quarantine, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) },
    });
    if (!ok) throw forgeFailed(forge, said);
    look();
    stop.signal.throwIfAborted();
    mkdirSync(join(objects, 'pack'), { recursive: true });
    // Git takes a pack for whole once its index is there.
    const arrived = readdirSync(packs).filter((name) => /^pack-\w+\.(pack|rev|idx)$/.test(name));
    for (const name of arrived.toSorted((one, other) => Number(one.endsWith('.idx')) - Number(other.endsWith('.idx'))))
      renameSync(join(packs, name), join(objects, 'pack', name));
  } catch (error) {
    if (!isTooLarge) throw error;
    throw new Refusal('limit-exceeded', `It brings more than the ${LIMITS.pushBytes / 2 ** 20} MiB that a push may.`, {
      next: 'Take the large files out of its history, or keep them in Git LFS.',
    });
  } finally {
    clearInterval(watch);
    rmSync(quarantine, { recursive: true, force: true, maxRetries: 3 });
  }
}
