import type { CommitId, TreeId } from '../protocol/ids.js';
import { gitText, runGit } from './start-git.js';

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

export interface Identity {
  name: string;
  email: string;
  /** Seconds and zone, as git writes them; default: now. */
  date?: string;
}

export const LANDGATE_IDENTITY: Identity = { name: 'Landgate', email: 'landgate@localhost' };

export interface NewCommit {
  tree: string;
  parents: CommitId[];
  message: string;
  author?: Identity;
}

export async function writeCommit(gitDir: string, commit: NewCommit): Promise<CommitId> {
  const { tree, parents, message, author = LANDGATE_IDENTITY } = commit;
  const env = {
    GIT_AUTHOR_NAME: author.name,
    GIT_AUTHOR_EMAIL: author.email,
    GIT_AUTHOR_DATE: author.date && `@${author.date}`,
    GIT_COMMITTER_NAME: LANDGATE_IDENTITY.name,
    GIT_COMMITTER_EMAIL: LANDGATE_IDENTITY.email,
  };
  const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])];
  return (await gitText(gitDir, args, { env, input: message })) as CommitId;
}

/** Applies exactly the change from `base` to `commit` to `onto`, whatever history the two share. */
export async function mergeChange(gitDir: string, { base, commit }: Change, onto: CommitId): Promise<Merged> {
  // Git 2.39 has no --merge-base. A throwaway child of the base, with the tree of `onto`, forces the same choice.
  const ours =
    onto === base ? base : await writeCommit(gitDir, { tree: `${onto}^{tree}`, parents: [base], message: 'tip' });
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, commit];
  const { status, stdout } = await runGit(gitDir, args, { answers: [1] });
  const [tree, ...conflicts] = stdout.toString().split('\0').filter(Boolean);
  // merge-tree also exits with 1, but prints no tree, for an object that it cannot read.
  if (!tree) throw new Error(`git merge-tree could not read ${commit} or ${onto}.`);
  return { tree: tree as TreeId, clean: status === 0, conflicts: [...new Set(conflicts)] };
}
