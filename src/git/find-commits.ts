import type { CommitId } from '../protocol/ids.js';
import { gitLines, gitText } from './start-git.js';

/** The commit that an id, branch or tag names. */
export async function findCommit(gitDir: string, revision: string): Promise<CommitId | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`];
  return ((await gitText(gitDir, args, { answers: [1] })) as CommitId) || undefined;
}

/** The commits in the history of `tip` but not in that of `excluded`, newest first. */
export async function commitsBetween(gitDir: string, excluded: CommitId, tip: CommitId): Promise<CommitId[]> {
  return (await gitLines(gitDir, ['rev-list', tip, `^${excluded}`])) as CommitId[];
}
