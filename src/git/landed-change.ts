import type { CommitId } from '../protocol/ids.js';
import { readCommits } from './landing-trailers.js';
import type { Change } from './merge.js';
import { gitLines } from './start-git.js';

/** All that the landing which ended in this commit added to its branch: one commit, or under `rebase` several. */
export async function landedChange(gitDir: string, commit: CommitId): Promise<Change> {
  const count = (await readCommits(gitDir, [commit])).get(commit)?.count ?? 1;
  const [base] = await gitLines(gitDir, ['rev-parse', '--verify', `${commit}~${count}`]);
  return { base: base as CommitId, commit };
}
