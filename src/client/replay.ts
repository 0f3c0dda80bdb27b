import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Call } from '../protocol/client.js';
import { commitId } from '../protocol/fields.js';
import type { CommitId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { authorConfig } from './commit-work.js';
import { refuseConflictMarkers } from './conflict-markers.js';
import { Combiner, NO_UNION } from './merging/combiner.js';
import type { Desk } from './task-branches.js';
import type { WorkTree } from './work-tree.js';

/** Whatever the user's git config says, a replay is of these commits, and moves only this branch. */
const PLAIN_REBASE = ['--merge', '--empty=drop', '--no-autosquash', '--no-autostash', '--no-update-refs'];

/** It lies in git's own folder for the rebase, and so goes when that ends or is aborted. */
function replayMark({ checkout }: WorkTree): string {
  return join(checkout.gitDir, 'rebase-merge', 'landgate-restack');
}

const purposeSchema = z.object({ by: z.enum(['sync', 'restack']), into: z.string(), tip: commitId });
type Purpose = z.output<typeof purposeSchema>;

const purposeFile = (tree: WorkTree): string => `${replayMark(tree)}-purpose`;

/** None for a replay that an earlier version began. */
function purposeOf(tree: WorkTree): Purpose | undefined {
  const file = purposeFile(tree);
  return existsSync(file) ? purposeSchema.parse(JSON.parse(readFileSync(file, 'utf8'))) : undefined;
}

export function isReplaying(tree: WorkTree): boolean {
  return existsSync(replayMark(tree));
}

/** The checked-out branch. During a replay HEAD is detached, and it is the branch that is being replayed. */
export async function workingBranch(tree: WorkTree): Promise<string | undefined> {
  return isReplaying(tree) ? readFileSync(replayMark(tree), 'utf8') || undefined : tree.branch();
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
  const { by } = purposeOf(tree) ?? { by: 'restack' };
  throw new Refusal('workspace-dirty', `A ${by} is under way in this checkout.`, {
    next: `Mend its conflicts, then run: landgate ${by === 'sync' ? 'submit' : 'restack'}`,
  });
}

/** Goes on past each conflict that the rules settle. Returns the conflicted paths if the rebase stopped. */
async function rebase(
  tree: WorkTree,
  instance: string,
  start: string[],
  combiner?: Combiner,
  mark?: () => void,
): Promise<string[]> {
  const config = {
    ...(await authorConfig(tree, instance)),
    ...NO_UNION,
    'core.editor': 'true',
    'rerere.enabled': 'false',
  };
  for (let args = start; ; args = ['--continue']) {
    try {
      await tree.changeFiles('rebase', (git) => git.rebase(args), { config });
      return [];
    } catch (error) {
      const conflicts = await tree.conflictedPaths();
      if (conflicts.length === 0) {
        if (!isReplaying(tree)) await tree.git(['rebase', '--abort'], { answers: [128] });
        throw error;
      }
      mark?.();
      const left = (await combiner?.settle('ours')) ?? conflicts;
      if (left.length > 0) return left;
    }
  }
}

/** Makes one commit of all that the checked-out branch has beyond `base`. */
export async function flatten(tree: WorkTree, instance: string, base: CommitId, message: string): Promise<void> {
  const config = await authorConfig(tree, instance);
  const flat = await tree.git(['commit-tree', '-p', base, '-m', message, 'HEAD^{tree}'], { config });
  await tree.run('reset', (git) => git.reset(['--soft', flat]));
}

interface Replay extends Pick<Purpose, 'by'> {
  /** Empty on a detached HEAD. */
  branch: string;
  base: CommitId;
  /** Its tip is what the commits go onto. */
  combiner: Combiner;
}

/** Moves what the checked-out branch has beyond `base` onto another commit. Returns the paths left to mend. */
export function replay(tree: WorkTree, instance: string, { by, branch, base, combiner }: Replay): Promise<string[]> {
  const { into, tip } = combiner;
  return rebase(tree, instance, [...PLAIN_REBASE, '--onto', tip, base], combiner, () => {
    writeFileSync(purposeFile(tree), JSON.stringify({ by, into, tip } satisfies Purpose));
    writeFileSync(replayMark(tree), branch);
  });
}

/** Takes the tracked files as they stand for the mended commit. Gives the paths that conflict next. */
export async function continueReplay(
  call: Call,
  desk: Omit<Desk, 'open'>,
  allowed?: string[],
): Promise<{ conflicts: string[]; combiner: Combiner | undefined }> {
  const [{ tree, instance }, purpose] = [desk, purposeOf(desk.tree)];
  const replayed = await tree.commitAt('REBASE_HEAD');
  const known = ['HEAD', ...(replayed ? [replayed] : [])];
  await refuseConflictMarkers(tree, { paths: await tree.changedPaths('no'), known, allowed });
  const combiner = purpose && (await Combiner.of(call, desk, purpose.into, purpose.tip));
  await tree.git(['add', '--verbose', '--update']);
  return { conflicts: await rebase(tree, instance, ['--continue'], combiner), combiner };
}
