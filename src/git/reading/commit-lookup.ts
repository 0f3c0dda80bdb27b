import type { CommitId } from '../../protocol/ids.js';
import { commitsNamedBy } from '../peel.js';
import { gitLines } from '../start-git.js';

/** Refs play no part: git would prefer a branch that someone has named like the start of an id. */
export async function commitsStartingWith(gitDir: string, prefix: string): Promise<CommitId[]> {
  const objects = await gitLines(gitDir, ['rev-parse', `--disambiguate=${prefix}`]);
  return (await commitsNamedBy(gitDir, objects)).flatMap((commit, index) =>
    commit && commit === objects[index] ? commit : [],
  );
}

/** The commit, and whatever has it in its history, up to these heads. A head that git no longer has is passed over. */
export async function descendantsOf(gitDir: string, commit: CommitId, heads: CommitId[]): Promise<Set<CommitId>> {
  const input = [`^${commit}`, ...heads, ''].join('\n');
  const later = await gitLines(gitDir, ['rev-list', '--ancestry-path', '--ignore-missing', '--stdin'], { input });
  return new Set([commit, ...(later as CommitId[])]);
}
