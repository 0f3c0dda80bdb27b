import { randomUUID } from 'node:crypto';
import type { CommitId, TreeId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { GITLINK_MODE } from './gitlinks.js';
import { sharedGit } from './kept-git.js';
import { treeOf } from './refs.js';

export interface ChangedPaths {
  /** A renamed file is here under both of its names. */
  paths: string[];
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
  const answer = await sharedGit(gitDir, DIFF_TREES).ask(trees + ending, ending);
  if (!answer.startsWith(trees)) throw new GitFailure('diff-tree', `cannot read ${trees.trim()}`, 1);
  const fields = answer.slice(trees.length).split('\0').slice(0, -1);
  const paths = fields.filter((_, index) => index % 2 === 1);
  return { paths, gitlink: paths.find((_, index) => fields[index * 2]?.split(' ')[1] === GITLINK_MODE) };
}
