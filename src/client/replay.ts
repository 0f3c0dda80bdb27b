import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CommitId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { authorConfig } from './commit-work.js';
import { refuseConflictMarkers } from './conflict-markers.js';
import type { WorkTree } from './work-tree.js';

/** Whatever the user's git config says, a replay is of these commits, and moves only this branch. */
const PLAIN_REBASE = ['--merge', '--empty=drop', '--no-autosquash', '--no-autostash', '--no-update-refs'];

/** It lies in git's own folder for the rebase, and so goes when that ends or is aborted. */
function replayMark({ checkout }: WorkTree): string {
  return join(checkout.gitDir, 'rebase-merge', 'landgate-restack');
}

export function isReplaying(tree: WorkTree): boolean {
  return existsSync(replayMark(tree));
}

/** The checked-out branch. During a replay HEAD is detached, and it is the branch that is being replayed. */
export async function workingBranch(tree: WorkTree): Promise<string | undefined> {
  return isReplaying(tree) ? readFileSync(replayMark(tree), 'utf8') : tree.branch();
}

/** Refuses any rebase but a replay, which submit and restack can go on with. */
export function refuseUsersRebase(tree: WorkTree): void {
  const rebasing = ['rebase-merge', 'rebase-apply'].some((name) => existsSync(join(tree.checkout.gitDir, name)));
  if (!rebasing || isReplaying(tree)) return;
  throw new Refusal('workspace-dirty', 'A rebase is under way in this checkout.', {
    next: 'Finish it with `git rebase --continue`, or end it with `git rebase --abort`.',
  });
}

export function refuseUnfinishedRebase(tree: WorkTree): void {
  refuseUsersRebase(tree);
  if (!isReplaying(tree)) return;
  throw new Refusal('workspace-dirty', 'A restack is under way in this checkout.', {
    next: 'Mend its conflicts, then run: landgate restack',
  });
}

/** Returns the conflicted paths if the rebase stopped. */
async function rebase(tree: WorkTree, instance: string, branch: string, args: string[]): Promise<string[]> {
  const config = { ...(await authorConfig(tree, instance)), 'core.editor': 'true', 'rerere.enabled': 'false' };
  try {
    await tree.changeFiles('rebase', (git) => git.rebase(args), { config });
    return [];
  } catch (error) {
    const conflicts = await tree.conflictedPaths();
    if (conflicts.length > 0) writeFileSync(replayMark(tree), branch);
    else if (isReplaying(tree)) throw error;
    else {
      await tree.git(['rebase', '--abort'], { answers: [128] });
      throw error;
    }
    return conflicts;
  }
}

/** A rebase drops merges, and with them whatever was edited in one. So a change that has any becomes one commit. */
async function flattenMerges(tree: WorkTree, instance: string, base: CommitId, title: string): Promise<void> {
  if (!(await tree.git(['rev-list', '--merges', '--max-count=1', `${base}..HEAD`]))) return;
  const config = await authorConfig(tree, instance);
  const flat = await tree.git(['commit-tree', '-p', base, '-m', title, 'HEAD^{tree}'], { config });
  await tree.run('reset', (git) => git.reset(['--soft', flat]));
}

export interface Replay {
  branch: string;
  base: CommitId;
  onto: CommitId;
  title: string;
}

/** Moves what the checked-out branch has beyond `base` onto another commit. Returns the paths left to mend. */
export async function replay(
  tree: WorkTree,
  instance: string,
  { branch, base, onto, title }: Replay,
): Promise<string[]> {
  await tree.refuseOverwritingIgnored(onto);
  await flattenMerges(tree, instance, base, title);
  return rebase(tree, instance, branch, [...PLAIN_REBASE, '--onto', onto, base]);
}

/** Takes the tracked files as they stand for the mended commit. Returns the paths that conflict next. */
export async function continueReplay(tree: WorkTree, instance: string, allowed?: string[]): Promise<string[]> {
  const branch = readFileSync(replayMark(tree), 'utf8');
  const replayed = await tree.commitAt('REBASE_HEAD');
  const known = ['HEAD', ...(replayed ? [replayed] : [])];
  await refuseConflictMarkers(tree, { paths: await tree.changedPaths('no'), known, allowed });
  await tree.git(['add', '--verbose', '--update']);
  return rebase(tree, instance, branch, ['--continue']);
}
