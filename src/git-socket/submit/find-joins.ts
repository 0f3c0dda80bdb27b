import { protectedBranches } from '../../broker/landing/protected-branches.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { changedInTrees, changedPaths } from '../../git/changed-paths.js';
import type { Change } from '../../git/merge.js';
import { treeOf } from '../../git/refs.js';
import { gitFields, gitLines } from '../../git/start-git.js';
import type { CommitId, TreeId } from '../../protocol/ids.js';
import { CUTS } from '../../protocol/limits.js';
import type { Join } from '../../protocol/merges.js';
import type { Repository } from '../repository/repository.js';
import type { Submitted } from './find-base.js';

export interface Joins {
  joins: Join[];
  /** Every path that one of them discards. */
  discarded: string[];
}

const PLAIN_MERGE = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', '--allow-unrelated-histories'];

/** Where git's own merge of `brought` would change the base or conflict, and the change leaves the base as it is. */
async function discardedBy(gitDir: string, { base, commit }: Change, brought: CommitId): Promise<string[]> {
  const [tree, ...conflicts] = await gitFields(gitDir, [...PLAIN_MERGE, base, brought], { answers: [1] });
  const merged = await changedInTrees(gitDir, await treeOf(gitDir, base), tree as TreeId);
  const changed = new Set((await changedPaths(gitDir, base, commit)).paths);
  return [...new Set([...merged.paths, ...conflicts])].filter((path) => !changed.has(path)).sort();
}

/** The other protected branches of which the change brings commits that its own branch lacks. */
export async function findJoins(
  { broker, project, gitDir }: Repository,
  { commit, into, tip }: Submitted,
  base: CommitId,
): Promise<Joins> {
  const others = protectedBranches(broker, projectNamed(broker, project)).filter(
    (other) => other.branch !== into && other.tip && other.tip !== tip,
  );
  const found: Joins = { joins: [], discarded: [] };
  if (others.length === 0) return found;
  const listOwn = (...without: unknown[]): Promise<string[]> => {
    const input = [commit, ...[base, tip, ...without].map((had) => `^${String(had)}`), ''].join('\n');
    return gitLines(gitDir, ['rev-list', '--ignore-missing', '--stdin'], { input });
  };
  const [all, unprotected] = await Promise.all([listOwn(), listOwn(...others.map((other) => other.tip))]);
  if (all.length === unprotected.length) return found;

  const brings = new Set(all);
  for (const other of others) {
    const shared = await gitLines(gitDir, ['merge-base', '--all', commit, String(other.tip)], { answers: [1, 128] });
    for (const brought of shared.filter((id) => brings.has(id)) as CommitId[]) {
      const discarded = await discardedBy(gitDir, { base, commit }, brought);
      found.discarded = found.discarded.concat(discarded);
      found.joins.push({
        branch: other.branch,
        commit: brought,
        discarded: discarded.slice(0, CUTS.listedPaths),
        discardedCount: discarded.length,
      });
    }
  }
  return found;
}
