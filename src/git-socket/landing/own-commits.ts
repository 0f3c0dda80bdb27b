import { landedBetween } from '../../git/landed-part.js';
import type { Change } from '../../git/merge.js';
import { gitLines } from '../../git/start-git.js';
import { type CommitId, candidateRef } from '../../protocol/ids.js';

/**
 * The revisions that select the change's own commits. A branch that goes on after a squash or a rebase, and merges the
 * tip, still has the commits that have landed; the trailers since its fork name their candidates.
 */
export async function ownCommits(gitDir: string, { base, commit }: Change, parent: CommitId): Promise<string[]> {
  const range = [commit, `^${base}`, `^${parent}`];
  const lines = await gitLines(gitDir, ['rev-list', '--boundary', commit, `^${base}`]);
  const forks = lines.filter((line) => line.startsWith('-') && line !== `-${base}`).map((line) => line.slice(1));
  if (forks.length === 0) return range;
  const [oldest] = await gitLines(gitDir, ['merge-base', '--octopus', ...forks], { answers: [1] });
  return [...range, ...(await landedBetween(gitDir, oldest, base)).map((id) => `^${candidateRef(id)}`)];
}
