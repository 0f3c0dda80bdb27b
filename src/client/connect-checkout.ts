import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { CREDENTIAL_HELPER, readIdentity } from './checkout-identity.js';
import type { WorkTree } from './work-tree.js';

/** Runs `edit` alone among Landgate's commands: worktrees share one config file, and git does not wait for its lock. */
export async function withSharedFiles<Result>(tree: WorkTree, edit: () => Promise<Result>): Promise<Result> {
  const release = await lock(join(tree.checkout.commonDir, 'landgate'), {
    realpath: false,
    retries: { retries: 200, minTimeout: 20, maxTimeout: 200 },
  });
  try {
    return await edit();
  } finally {
    await release();
  }
}

async function hasOurHelper(tree: WorkTree, url: string): Promise<boolean> {
  const helpers = await tree.git(['config', '--local', '--get-all', `credential.${url}.helper`], { answers: [1] });
  return helpers.split('\n').includes(CREDENTIAL_HELPER);
}

/** Points a remote at the project, so that plain git commands reach it as the instance of the worktree. */
export async function connectRemote(tree: WorkTree, name: string, url: string): Promise<void> {
  const config = (...args: string[]): Promise<string> => tree.git(['config', '--local', ...args]);
  const old = await tree.git(['config', '--local', '--get', `remote.${name}.url`], { answers: [1] });
  const connected = old !== '' && (await hasOurHelper(tree, old));
  if (connected && old === url) return;
  if (old && !connected) await config(`remote.${name}.previousUrl`, old);
  if (connected) await tree.git(['config', '--local', '--remove-section', `credential.${old}`], { answers: [128] });
  // The empty value turns off the user's own helpers, which would offer a person's token or store the agent's.
  await config('--replace-all', `credential.${url}.helper`, '');
  await config('--add', `credential.${url}.helper`, CREDENTIAL_HELPER);
  await config('--replace-all', `remote.${name}.fetch`, `+refs/heads/*:refs/remotes/${name}/*`);
  await config(`remote.${name}.proxy`, '');
  await config('--replace-all', `remote.${name}.url`, url);
}

/** Undoes `connectRemote`. A remote that the user had made before stays. */
export async function disconnectRemote(tree: WorkTree, name: string): Promise<void> {
  const get = (key: string): Promise<string> =>
    tree.git(['config', '--local', '--get', `remote.${name}.${key}`], { answers: [1] });
  const [url, previous] = [await get('url'), await get('previousUrl')];
  if (!url || !(await hasOurHelper(tree, url))) return;
  // In a workspace the helper serves `origin` too.
  if (!readIdentity(tree.checkout)) await tree.git(['config', '--local', '--remove-section', `credential.${url}`]);
  if (!previous) {
    await tree.git(['remote', 'remove', name]);
    return;
  }
  await tree.git(['config', '--local', `remote.${name}.url`, previous]);
  for (const key of ['previousUrl', 'proxy', 'lfsurl'])
    await tree.git(['config', '--local', '--unset', `remote.${name}.${key}`], { answers: [5] });
}
