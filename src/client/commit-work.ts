import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../protocol/refusal.js';
import { listPaths, type WorkTree } from './work-tree.js';

function isMerging(tree: WorkTree): boolean {
  return existsSync(join(tree.checkout.gitDir, 'MERGE_HEAD'));
}

/** Git's settings for a commit: the instance's name stands in where the user has set none. */
export async function authorConfig(tree: WorkTree, instance: string): Promise<Record<string, string>> {
  const known = await tree.git(['config', '--name-only', '--get-regexp', '^user\\.(name|email)$'], { answers: [1] });
  return {
    ...(!known.includes('user.name') && { 'user.name': instance }),
    ...(!known.includes('user.email') && { 'user.email': `${instance}@landgate.invalid` }),
  };
}

export function refuseUnfinishedRebase(tree: WorkTree): void {
  if (!['rebase-merge', 'rebase-apply'].some((name) => existsSync(join(tree.checkout.gitDir, name)))) return;
  throw new Refusal('workspace-dirty', 'A rebase is under way in this checkout.', {
    next: 'Finish it with `git rebase --continue`, or end it with `git rebase --abort`.',
  });
}

/** An agent that cannot write .git cannot mark a conflict as mended, so the files themselves must tell. */
async function refuseConflictMarkers(tree: WorkTree): Promise<void> {
  const conflicted = await tree.conflictedPaths();
  if (conflicted.length === 0) return;
  const pathspecs = conflicted.map((path) => `:(literal)${path}`);
  const search = ['grep', '-l', '-z', '--no-color', '-E', '-e', '^(<{7,}|>{7,}) ', '--', ...pathspecs];
  const paths = [...new Set(await tree.fields(search, { answers: [1] }))];
  if (paths.length === 0) return;
  throw new Refusal('merge-conflict', `Conflict markers remain in ${listPaths(paths)}.`, {
    paths,
    next: 'Edit those files until no marker is left, then submit again.',
  });
}

/** `git add` would record a repository inside the work tree as a gitlink. It is listed with a closing slash. */
async function refuseInnerRepositories(tree: WorkTree): Promise<void> {
  const untracked = await tree.fields(['ls-files', '-z', '--others', '--exclude-standard']);
  const path = untracked.find((name) => name.endsWith('/'))?.slice(0, -1);
  if (!path) return;
  throw new Refusal('submodule-refused', `${path} is a git repository, and would be committed as a submodule.`, {
    path,
    next: 'Move it away, remove its .git, or list it in .gitignore.',
  });
}

/**
 * With a message, commits every change, new files too. Without one it only concludes a merge that is under way.
 * Returns whether it made a commit.
 */
export async function commitWork(tree: WorkTree, instance: string, message?: string): Promise<boolean> {
  if (message === undefined && !isMerging(tree)) return false;
  if (message !== undefined && (!message.trim() || message.includes('\0'))) {
    throw new Refusal('invalid-request', 'A commit message needs some text, and no NUL character.');
  }
  await refuseConflictMarkers(tree);
  if (message !== undefined) await refuseInnerRepositories(tree);
  await tree.git(['add', '--verbose', message === undefined ? '--update' : '--all']);
  if (!isMerging(tree) && (await tree.changedPaths('no')).length === 0) return false;
  const wording =
    message === undefined ? ['--no-edit', '--cleanup=strip'] : ['--cleanup=whitespace', `--message=${message}`];
  await tree.git(['commit', ...wording], { config: await authorConfig(tree, instance) });
  return true;
}
