import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { CREDENTIAL_HELPER } from './checkout-identity.js';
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

/** Points a remote at the project, so that plain git commands reach it as the instance of the worktree. */
export async function connectRemote(tree: WorkTree, name: string, url: string): Promise<void> {
  const config = (...args: string[]): Promise<string> => tree.git(['config', '--local', ...args]);
  const old = await tree.git(['config', '--local', '--get', `remote.${name}.url`], { answers: [1] });
  if (old === url) return;
  if (old) await tree.git(['config', '--local', '--remove-section', `credential.${old}`], { answers: [128] });
  // The empty value turns off the user's own helpers, which would offer a person's token or store the agent's.
  await config('--replace-all', `credential.${url}.helper`, '');
  await config('--add', `credential.${url}.helper`, CREDENTIAL_HELPER);
  await config('--replace-all', `remote.${name}.fetch`, `+refs/heads/*:refs/remotes/${name}/*`);
  await config(`remote.${name}.proxy`, '');
  await config('--replace-all', `remote.${name}.url`, url);
}
