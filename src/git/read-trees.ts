import { randomUUID } from 'node:crypto';
import type { TreeId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { sharedGit } from './kept-git.js';

/** One folder's names, in Latin-1, each with its tree if it is a folder. */
export type Listing = Map<string, TreeId | undefined>;

const ID_BYTES = 20;
const FOLDER_MODE = 0o40000;

/** An entry is a mode, a space, a name, a NUL and an id. */
function listingOf(tree: Buffer): Listing {
  const listing: Listing = new Map();
  for (let at = 0; at < tree.length; ) {
    const space = tree.indexOf(' ', at);
    const id = tree.indexOf(0, space) + 1;
    if (space < 0 || id === 0) throw new GitFailure('cat-file', 'a tree is malformed', 1);
    const isFolder = Number.parseInt(tree.toString('latin1', at, space), 8) === FOLDER_MODE;
    at = id + ID_BYTES;
    listing.set(
      tree.toString('latin1', space + 1, id - 1),
      isFolder ? (tree.toString('hex', id, at) as TreeId) : undefined,
    );
  }
  return listing;
}

/** Lists each of the trees, one level deep, with no spawn. */
export async function readTrees(gitDir: string, trees: (TreeId | undefined)[]): Promise<(Listing | undefined)[]> {
  // Git answers a name that it does not know by repeating it. No tree can guess this one.
  const end = `end-${randomUUID()}`;
  const request = `${[...trees.filter(Boolean), end].join('\n')}\n`;
  let answer = await sharedGit(gitDir, ['cat-file', '--batch']).askBytes(request, `${end} missing\n`);
  return trees.map((tree) => {
    if (!tree) return undefined;
    const start = answer.indexOf('\n') + 1;
    const [, type, size] = answer.toString('latin1', 0, start - 1).split(' ');
    if (type !== 'tree') throw new GitFailure('cat-file', `cannot read the tree ${tree}`, 1);
    const content = answer.subarray(start, start + Number(size));
    answer = answer.subarray(start + content.length + 1);
    return listingOf(content);
  });
}
