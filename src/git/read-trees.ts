import type { TreeId } from '../protocol/ids.js';
import { readEntries } from './tree-objects.js';

/** One folder's names, in Latin-1, each with its tree if it is a folder. */
export type Listing = Map<string, TreeId | undefined>;

/** Lists each of the trees that there is, one level deep. */
export async function readTrees(gitDir: string, trees: (TreeId | undefined)[]): Promise<(Listing | undefined)[]> {
  const read = await readEntries(
    gitDir,
    trees.filter((tree) => tree !== undefined),
  );
  const listings = read.map(
    (entries): Listing =>
      new Map(entries.map(({ name, id, isFolder }) => [name, isFolder ? (id as TreeId) : undefined])),
  );
  return trees.map((tree) => tree && listings.shift());
}
