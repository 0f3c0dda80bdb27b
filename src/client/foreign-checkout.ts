import { branchRef } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { listRemotes, type ProjectRemote, projectNamedBy, projectOf } from './project-remote.js';
import type { WorkTree } from './work-tree.js';

/** Whether HEAD has a commit in common with any of the revisions that this checkout holds. */
async function sharesHistory(tree: WorkTree, revisions: string[]): Promise<boolean> {
  const held = (await Promise.all(revisions.map((revision) => tree.commitAt(revision)))).flatMap((id) => id ?? []);
  return held.length > 0 && (await tree.git(['merge-base', 'HEAD', ...held], { answers: [1] })) !== '';
}

export async function isRelated(tree: WorkTree, remote: ProjectRemote): Promise<boolean> {
  const { branches } = remote.project;
  const tips = branches.flatMap(({ tip }) => tip ?? []);
  if (tips.length === 0 || !(await tree.commitAt('HEAD'))) return true;
  // Tracking refs prove nothing: they may be those of a removed project of the same name.
  if (await sharesHistory(tree, tips)) return true;
  // The empty refmap keeps git from writing a ref, so that a stranger's history does not stay in this checkout.
  await remote.fetch('--refmap=', ...branches.filter(({ tip }) => tip).map(({ branch }) => branchRef(branch)));
  return sharesHistory(tree, tips);
}

/** A push shows the checkout's whole history to everyone in the project, and cannot be taken back. */
export async function refuseForeignCheckout(tree: WorkTree, remote: ProjectRemote): Promise<void> {
  const { root } = tree.checkout;
  const { name } = remote.project;
  const next = `Submit from a checkout of ${name}. For one of your own: landgate workspace open ${name}`;
  const remotes = await listRemotes(tree, 'fetch');
  const own = projectOf(tree, remotes);
  if (own && own !== name && !remotes.some(({ url }) => projectNamedBy(url) === name))
    throw new Refusal('invalid-request', `${root} is a checkout of ${own}, not of ${name}.`, { next });
  if (!(await isRelated(tree, remote)))
    throw new Refusal('invalid-request', `${root} shares no history with ${name}.`, { next });
}
