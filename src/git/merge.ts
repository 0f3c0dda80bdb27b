import { randomUUID } from 'node:crypto';
import type { CommitId, TreeId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { askReadyGit } from './ready-git.js';
import { treeOf } from './refs.js';
import { writeCommit } from './write-commit.js';

export interface Change {
  base: CommitId;
  commit: CommitId;
}

export interface Merged {
  /** The tree that the change was merged onto. */
  before: TreeId;
  /** With conflicts, the tree holds conflict markers. */
  tree: TreeId;
  clean: boolean;
  conflicts: string[];
}

const MERGE_TREES = ['merge-tree', '--stdin', '--name-only', '--no-messages'];

/** Applies exactly the change from `base` to `commit` to `onto`, whatever history the two share. */
export async function mergeChange(gitDir: string, { base, commit }: Change, onto: CommitId): Promise<Merged> {
  const before = await treeOf(gitDir, onto);
  if (onto === base) return { before, tree: await treeOf(gitDir, commit), clean: true, conflicts: [] };
  const merge = async (): Promise<string[]> => {
    // Git 2.39 has no --merge-base. A throwaway child of the base, with the tree of `onto`, forces the same choice.
    // Its id must not be guessable: in a candidate's history it would be the merge base, and undo what has landed since.
    const ours = await writeCommit(gitDir, { tree: before, parents: [base], message: randomUUID() });
    return (await askReadyGit(gitDir, MERGE_TREES, `${ours} ${commit}\n`)).split('\0');
  };
  const answer = await merge().catch((error: unknown) => {
    if (!(error instanceof GitFailure) || error.killed || error.timedOut) throw error;
    // No ref leads to the throwaway, so a prune may have taken it.
    return merge();
  });
  const [status, tree, ...conflicts] = answer.filter(Boolean);
  if (!tree) throw new GitFailure('merge-tree', `no result for ${commit} on ${onto}`, 1);
  return { before, tree: tree as TreeId, clean: status === '1', conflicts: [...new Set(conflicts)] };
}
