import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CommitId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { CLIENT_SETTINGS } from './client-files.js';
import { refuseConflictMarkers } from './conflict-markers.js';
import type { WorkTree } from './work-tree.js';

export interface Committed {
  committed: boolean;
  /** The new files in the commit. */
  added: string[];
}

/** What git is bringing into the checkout, while that waits for a commit. */
function incoming({ checkout }: WorkTree): string | undefined {
  return ['MERGE_HEAD', 'CHERRY_PICK_HEAD'].find((name) => existsSync(join(checkout.gitDir, name)));
}

/** A cherry-pick that has stopped counts too. */
export function isMerging(tree: WorkTree): boolean {
  return incoming(tree) !== undefined;
}

/** Git's settings for a commit: the instance's name stands in where the user has set none. */
export async function authorConfig(tree: WorkTree, instance: string): Promise<Record<string, string>> {
  const known = await tree.git(['config', '--name-only', '--get-regexp', '^user\\.(name|email)$'], { answers: [1] });
  return {
    ...(!known.includes('user.name') && { 'user.name': instance }),
    ...(!known.includes('user.email') && { 'user.email': `${instance}@landgate.invalid` }),
  };
}

export function refuseUnfinishedMerge(tree: WorkTree): void {
  if (!isMerging(tree)) return;
  throw new Refusal('workspace-dirty', 'A merge is under way in this checkout.', {
    next: 'Mend its conflicts, and conclude it: landgate submit',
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

/** The staged files that no parent of the next commit has. */
async function newFiles(tree: WorkTree): Promise<string[]> {
  const against = (...parent: string[]): Promise<string[]> =>
    tree.fields(['diff', '--cached', '--name-only', '-z', '--no-renames', '--diff-filter=A', ...parent, '--']);
  const added = await against();
  const other = incoming(tree);
  if (!other) return added;
  const notMerged = new Set(await against(other));
  return added.filter((path) => notMerged.has(path));
}

/**
 * With a message, commits every change, new files too, but no client's settings that the project does not track yet.
 * Without one it only concludes a merge that is under way. Its caller has looked for conflict markers.
 */
export async function commitWork(tree: WorkTree, instance: string, message?: string): Promise<Committed> {
  const nothing = { committed: false, added: [] };
  if (message === undefined && !isMerging(tree)) return nothing;
  if (message !== undefined && (!message.trim() || message.includes('\0'))) {
    throw new Refusal('invalid-request', 'A commit message needs some text, and no NUL character.');
  }
  if (message !== undefined) await refuseInnerRepositories(tree);
  await tree.git(['add', '--verbose', message === undefined ? '--update' : '--all']);
  const staged = await newFiles(tree);
  const settings = staged.filter((path) => CLIENT_SETTINGS.includes(path));
  if (settings.length > 0) await tree.git(['rm', '--cached', '--force', '--', ...settings]);
  if (incoming(tree) !== 'MERGE_HEAD' && (await tree.changedPaths('no')).length === 0) {
    // Git commits no empty cherry-pick, and would leave it under way.
    if (isMerging(tree)) await tree.git(['cherry-pick', '--quit']);
    return nothing;
  }
  const wording =
    message === undefined ? ['--no-edit', '--cleanup=strip'] : ['--cleanup=whitespace', `--message=${message}`];
  await tree.git(['commit', ...wording], { config: await authorConfig(tree, instance) });
  return { committed: true, added: staged.filter((path) => !settings.includes(path)) };
}

/** Commits on the way to something else than a submit, so only what is uncommitted is searched for markers. */
export async function commitEdits(tree: WorkTree, instance: string, message?: string, tip?: CommitId): Promise<void> {
  if (message === undefined && !isMerging(tree)) return;
  const known = [await tree.commitAt('HEAD'), tip].filter((commit) => commit !== undefined);
  await refuseConflictMarkers(tree, { paths: await tree.changedPaths(message === undefined ? 'no' : 'all'), known });
  await commitWork(tree, instance, message);
}
