import { randomUUID } from 'node:crypto';
import type { CommitId, TreeId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { GITLINK_MODE } from './gitlinks.js';
import { sharedGit } from './kept-git.js';
import { treeOf } from './refs.js';

export interface ChangedPaths {
  /** A renamed file is here under both of its names. */
  paths: string[];
  /** Those that are new, in their own bytes, which need not be UTF-8. */
  added: Buffer[];
  /** The first of them that ends up as a submodule. */
  gitlink: string | undefined;
}

const DIFF_TREES = ['diff-tree', '--stdin', '-r', '--raw', '-z', '--no-renames', '--ignore-submodules=none'];

export async function changedPaths(gitDir: string, from: CommitId, to: CommitId): Promise<ChangedPaths> {
  return changedInTrees(gitDir, await treeOf(gitDir, from), await treeOf(gitDir, to));
}

export async function changedInTrees(gitDir: string, from: TreeId, to: TreeId): Promise<ChangedPaths> {
  const trees = `${from} ${to}\n`;
  // Git repeats the trees before their diff, and then any line that is not an id. No path can guess this one.
  const ending = `end ${randomUUID()}\n`;
  const answer = (await sharedGit(gitDir, DIFF_TREES).askBytes(trees + ending, ending)).toString('latin1');
  if (!answer.startsWith(trees)) throw new GitFailure('diff-tree', `cannot read ${trees.trim()}`, 1);
  const fields = answer.slice(trees.length).split('\0').slice(0, -1);
  const names = fields.filter((_, index) => index % 2 === 1).map((name) => Buffer.from(name, 'latin1'));
  const paths = names.map(String);
  const added = names.filter((_, index) => fields[index * 2]?.endsWith(' A'));
  return { paths, added, gitlink: paths.find((_, index) => fields[index * 2]?.split(' ')[1] === GITLINK_MODE) };
}
