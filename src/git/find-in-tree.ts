import type { CommitId, TreeId } from '../protocol/ids.js';
import { DEADLINES } from '../protocol/limits.js';
import { GitFailure } from './git-failure.js';
import { treeOf } from './refs.js';
import { readEntries } from './tree-objects.js';

const FOLDERS_AT_ONCE = 64;

export interface FoundEntry {
  path: string;
  id: string;
}

type Kind = 'file' | 'link' | 'folder' | 'gitlink';

/** Git takes a mode of any other type for a gitlink. */
const KINDS: Record<number, Kind> = { 0o10: 'file', 0o12: 'link', 0o04: 'folder' };

/**
 * The entries of a commit's tree that are wanted, the shallowest first, with no spawn. Folders with the same content are
 * read once, under the first of their paths.
 */
export async function findInTree(
  gitDir: string,
  commit: CommitId,
  isWanted: (kind: Kind, name: string) => boolean,
): Promise<FoundEntry[]> {
  const found: FoundEntry[] = [];
  const unread = [{ prefix: '', tree: await treeOf(gitDir, commit) }];
  const seen = new Set<string>();
  const deadline = performance.now() + DEADLINES.gitCommand * 1000;
  while (unread.length > 0) {
    if (performance.now() > deadline) throw new GitFailure('cat-file', 'The tree is too deep to be searched.', 1, true);
    const folders = unread.splice(0, FOLDERS_AT_ONCE);
    const listings = await readEntries(
      gitDir,
      folders.map(({ tree }) => tree),
    );
    for (const [index, { prefix }] of folders.entries()) {
      for (const { mode, name, id } of listings[index] ?? []) {
        // Git lets an overlong mode wrap, where a number would round it.
        const kind = KINDS[(Number.parseInt(mode.slice(-6), 8) >> 12) & 0o17] ?? 'gitlink';
        if (isWanted(kind, name)) found.push({ path: Buffer.from(prefix + name, 'latin1').toString(), id });
        if (kind !== 'folder' || seen.has(id)) continue;
        seen.add(id);
        unread.push({ prefix: `${prefix}${name}/`, tree: id as TreeId });
      }
    }
  }
  return found;
}
