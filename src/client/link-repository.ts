import { shipped } from '../protocol/home.js';
import { branchRef } from '../protocol/ids.js';
import { connectRemote, withSharedFiles } from './connect-checkout.js';
import { type HomeLink, readHomeLink, removeHomeLink, writeHomeLink } from './home-link.js';
import { projectUrl } from './project-remote.js';
import type { WorkTree } from './work-tree.js';

export const LINKED_REMOTE = 'landgate';

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

function setting(tree: WorkTree, key: string): Promise<string> {
  return tree.git(['config', '--local', '--get', key], { answers: [1] });
}

async function setUpstream(tree: WorkTree, { branch, ...values }: HomeLink['upstream']): Promise<void> {
  for (const [name, value] of Object.entries(values)) {
    const key = `branch.${branch}.${name}`;
    await tree.git(['config', '--local', ...(value ? ['--replace-all', key, value] : ['--unset-all', key])], {
      answers: [5],
    });
  }
}

/** Git asks its helpers in turn, so the person's is reached only where the worktree is no agent's. */
export async function connectPerson(tree: WorkTree, { url, project }: HomeLink): Promise<void> {
  const remote = projectUrl(url, project);
  await connectRemote(tree, LINKED_REMOTE, remote);
  const helper = `!${quoted(process.execPath)} ${quoted(shipped('bin', 'landgate.js'))} credential`;
  await tree.git(['config', '--local', '--replace-all', `credential.${remote}.helper`, helper, ' credential$']);
}

/** Adds the remote, and on the first call makes `branch` follow it, so that `git pull` brings what has landed. */
export function linkRepository(tree: WorkTree, to: Omit<HomeLink, 'upstream'>, branch: string): Promise<void> {
  return withSharedFiles(tree, async () => {
    const earlier = readHomeLink(tree.checkout)?.upstream;
    const upstream = earlier ?? {
      branch,
      remote: await setting(tree, `branch.${branch}.remote`),
      merge: await setting(tree, `branch.${branch}.merge`),
    };
    writeHomeLink(tree.checkout, { ...to, upstream });
    if (!earlier) await setUpstream(tree, { branch, remote: LINKED_REMOTE, merge: branchRef(branch) });
    await connectPerson(tree, { ...to, upstream });
  });
}

/** Gives the branch its own upstream back, unless it has been given another since. Returns whether there was a link. */
export async function unlinkRepository(tree: WorkTree): Promise<boolean> {
  const link = readHomeLink(tree.checkout);
  if (!link) return false;
  const followed = await setting(tree, `branch.${link.upstream.branch}.remote`);
  if (followed === LINKED_REMOTE) await setUpstream(tree, link.upstream);
  removeHomeLink(tree.checkout);
  return true;
}
