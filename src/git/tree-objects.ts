import { randomUUID } from 'node:crypto';
import type { TreeId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { sharedGit } from './kept-git.js';

export interface StoredEntry {
  mode: string;
  /** In Latin-1, since its bytes need not be UTF-8. */
  name: string;
  id: string;
  isFolder: boolean;
}

/** An entry is a mode, a space, a name, a NUL and an id of 20 bytes. */
function entriesOf(tree: Buffer): StoredEntry[] {
  const entries: StoredEntry[] = [];
  for (let at = 0; at < tree.length; ) {
    const space = tree.indexOf(' ', at);
    const id = tree.indexOf(0, space) + 1;
    if (space < 0 || id === 0) throw new GitFailure('cat-file', 'a tree is malformed', 1);
    const [mode, name] = [tree.toString('latin1', at, space), tree.toString('latin1', space + 1, id - 1)];
    at = id + 20;
    entries.push({ mode, name, id: tree.toString('hex', id, at), isFolder: Number.parseInt(mode, 8) === 0o40000 });
  }
  return entries;
}

/** Lists each of the trees, one level deep, with no spawn. */
export async function readEntries(gitDir: string, trees: TreeId[]): Promise<StoredEntry[][]> {
  // Git answers a name that it does not know by repeating it. No tree can guess this one.
  const end = `end-${randomUUID()}`;
  const request = `${[...trees, end].join('\n')}\n`;
  let answer = await sharedGit(gitDir, ['cat-file', '--batch']).askBytes(request, `${end} missing\n`);
  return trees.map((tree) => {
    const start = answer.indexOf('\n') + 1;
    const [, type, size] = answer.toString('latin1', 0, start - 1).split(' ');
    if (type !== 'tree') throw new GitFailure('cat-file', `cannot read the tree ${tree}`, 1);
    const content = answer.subarray(start, start + Number(size));
    answer = answer.subarray(start + content.length + 1);
    return entriesOf(content);
  });
}
