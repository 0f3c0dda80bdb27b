import type { CommitId } from '../../protocol/ids.js';
import { treeOf } from '../refs.js';
import { gitLines } from '../start-git.js';
import { writeCommit } from '../write-commit.js';

/** With one of these in a pushed commit's message, GitHub, Gitea and GitLab start no workflow. */
const SKIPS_CI = String.raw`\[(skip[ _-]ci|ci[ _-]skip|no ci|skip actions|actions skip)\]|^skip-checks: ?true`;

interface Staging {
  commit: CommitId;
  /** The tip of its branch, which the forge has. */
  tip: CommitId;
  message: string;
  /** No other gate run may have had the commit, or the forge's checks of that one would be taken for this one's. */
  unique: boolean;
}

/** The commit to push for a gate run: the one under test, or else another with the same tree. */
export async function stagedCommit(gitDir: string, { commit, tip, message, unique }: Staging): Promise<CommitId> {
  const range = commit === tip ? ['--no-walk', commit] : [commit, `^${tip}`];
  const [skipping] = await gitLines(gitDir, ['rev-list', '-1', '-i', '-E', `--grep=${SKIPS_CI}`, ...range]);
  if (!skipping && !unique) return commit;
  const own = (await gitLines(gitDir, ['rev-parse', `${commit}^@`])) as CommitId[];
  const parents = skipping && own.length > 0 ? [tip] : own;
  return writeCommit(gitDir, { tree: await treeOf(gitDir, commit), parents, message });
}
