import type { CommitId, TreeId } from '../protocol/ids.js';
import { treeOf } from './refs.js';
import { runGit } from './start-git.js';
import { writeCommit } from './write-commit.js';

export interface Change {
  base: CommitId;
  commit: CommitId;
}

export interface Merged {
  /** With conflicts, the tree holds conflict markers. */
  tree: TreeId;
  clean: boolean;
  conflicts: string[];
}

/** Applies exactly the change from `base` to `commit` to `onto`, whatever history the two share. */
export async function mergeChange(gitDir: string, { base, commit }: Change, onto: CommitId): Promise<Merged> {
  if (onto === base) return { tree: await treeOf(gitDir, commit), clean: true, conflicts: [] };
  // Git 2.39 has no --merge-base. A throwaway child of the base, with the tree of `onto`, forces the same choice.
  const ours = await writeCommit(gitDir, { tree: await treeOf(gitDir, onto), parents: [base], message: 'tip' });
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, commit];
  const { status, stdout } = await runGit(gitDir, args, { answers: [1] });
  const [tree, ...conflicts] = stdout.toString().split('\0').filter(Boolean);
  // merge-tree also exits with 1, but prints no tree, for an object that it cannot read.
  if (!tree) throw new Error(`git merge-tree could not read ${commit} or ${onto}.`);
  return { tree: tree as TreeId, clean: status === 0, conflicts: [...new Set(conflicts)] };
}
