import type { OriginView } from '../protocol/views.js';
import { authorConfig } from './commit-work.js';
import { fetchTip, prepareFiles } from './fetch-tip.js';
import { type Combiner, NO_UNION } from './merging/combiner.js';
import type { Desk } from './task-branches.js';

/** One commit with the whole change, on that change's own base, for git to pick. */
async function commitToPick({ tree }: Desk, origin: OriginView, config: Record<string, string>): Promise<string> {
  const { base, commit, message, author } = origin;
  const env = author ? { GIT_AUTHOR_NAME: author.name, GIT_AUTHOR_EMAIL: author.email } : undefined;
  const args = ['commit-tree', '-p', String(base), '-m', message, `${commit}^{tree}`];
  return (await tree.run('commit-tree', (git) => git.raw(args), { config, env })).trim();
}

/** Does in the checkout the revert, backport or merge that the service could not. Returns the paths left to mend. */
export async function applyOrigin(desk: Desk, origin: OriginView, combiner: Combiner): Promise<string[]> {
  const { tree, remote, instance } = desk;
  const { branch, base, commit, message } = origin;
  if (!(await tree.commitAt(commit))) await fetchTip(tree, remote, branch);
  await prepareFiles(tree, remote, commit);
  const config = { ...(await authorConfig(tree, instance)), ...NO_UNION, 'rerere.enabled': 'false' };
  const pick = base && (await commitToPick(desk, origin, config));
  await tree.refuseOverwritingIgnored(commit, base ?? undefined);
  const args = pick
    ? ['cherry-pick', pick]
    : ['merge', '--no-ff', '--commit', '--no-squash', '--no-verify-signatures', `--message=${message}`, commit];
  try {
    await tree.changeFiles(String(args[0]), (git) => git.raw(args), { config });
    return [];
  } catch (error) {
    if ((await tree.conflictedPaths()).length === 0) throw error;
    return combiner.settle('ours');
  }
}
