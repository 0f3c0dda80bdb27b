import { type ChangedPaths, changedInTrees } from '../../git/changed-paths.js';
import { changeFrom, landedPart } from '../../git/landed-part.js';
import type { Change, Merged } from '../../git/merge.js';
import type { Rules } from '../../git/merging/apply-rules.js';
import { type Combined, mergeWithRules } from '../../git/merging/merge-with-rules.js';
import { newCollisions } from '../../git/path-collisions.js';
import { treeOf } from '../../git/refs.js';
import type { CommitId, TreeId } from '../../protocol/ids.js';
import type { Obstacle } from './obstacle.js';
import { overlongPaths } from './overlong-paths.js';
import { unwritableFiles } from './unwritable-files.js';

export interface Target {
  onto: CommitId;
  /** What an obstacle calls it. */
  name: string;
  rules: Rules;
  /** Whether some of the change's own commits could be in it already. */
  mayLandInPart: boolean;
}

export interface MergedCandidate extends Omit<ChangedPaths, 'files'>, Pick<Combined, 'combined' | 'regenerate'> {
  /** Files that are still to be regenerated are as the target has them. */
  tree: TreeId;
  obstacle: Obstacle | undefined;
}

/** Where a file meets a folder, git moves the file to such a name, which no tree that lands would have. */
const MOVED_ASIDE = /~[0-9a-f]{40}(_\d+)?$/;

/**
 * The base is fixed, so a commit that undoes an earlier one of the same change is no part of the merge. Once the earlier
 * one has landed by itself, the merge would put the later one into history without its effect.
 */
async function overtaken(
  gitDir: string,
  change: Change,
  { onto, name, rules }: Omit<Target, 'mayLandInPart'>,
  fixed: Merged,
): Promise<Obstacle | undefined> {
  const { bases } = await landedPart(gitDir, change, onto);
  if (bases.length === 0) return undefined;
  const usual = await mergeWithRules(gitDir, await changeFrom(gitDir, bases, change.commit), onto, rules);
  if (!fixed.clean && !usual.clean) return undefined;
  const differing = (await changedInTrees(gitDir, fixed.tree, usual.tree)).paths;
  const paths = [...new Set([...differing, ...fixed.conflicts, ...usual.conflicts])];
  if (paths.length === 0) return undefined;
  if (bases.includes(change.commit)) {
    const does = `has only commits that ${name} already has, and would undo what has happened since in`;
    return { code: 'nothing-to-land', does, paths, next: 'Close the task, or make the change again in a new commit.' };
  }
  return {
    code: 'merge-conflict',
    does: `has commits that ${name} already has, and what its others do would be lost in`,
    paths,
    // After a squash, merging the tip would bring back what the later commits removed.
    next:
      bases.length === 1
        ? 'Submit the same commit again, with no sync: the new round shows and brings what has not landed.'
        : 'Run landgate sync, put those files as you mean them to be, and submit again.',
  };
}

export async function isOvertaken(gitDir: string, change: Change, rules: Rules): Promise<boolean> {
  const target = { onto: rules.tip, name: rules.tip, rules };
  return !!(await overtaken(gitDir, change, target, await mergeWithRules(gitDir, change, rules.tip, rules)));
}

function conflict({ name }: Target, { clean, conflicts }: Merged): Obstacle | undefined {
  const next = 'Run landgate sync, mend the conflicts and submit again.';
  return clean ? undefined : { code: 'merge-conflict', does: `conflicts with ${name} in`, paths: conflicts, next };
}

async function collision(
  gitDir: string,
  change: Change,
  target: Target,
  merged: Merged,
): Promise<Obstacle | undefined> {
  const theirs = await treeOf(gitDir, change.commit);
  const paths = await newCollisions(gitDir, { merged: merged.tree, ours: merged.before, theirs });
  if (paths.length === 0) return undefined;
  return {
    code: 'merge-conflict',
    does: `conflicts with ${target.name} in names that differ only in case or Unicode form:`,
    paths,
    next: `Rename what you added, or spell it as ${target.name} does, and submit again.`,
  };
}

/** Merges the change from its own base, and finds the first thing that keeps the result from landing. */
export async function mergeCandidate(gitDir: string, change: Change, target: Target): Promise<MergedCandidate> {
  const merged = await mergeWithRules(gitDir, change, target.onto, target.rules);
  const { files, ...changed } = await changedInTrees(gitDir, merged.before, merged.tree);
  const added = merged.clean ? changed.added : changed.added.filter((path) => !MOVED_ASIDE.test(path.toString()));
  const obstacle =
    overlongPaths(added) ??
    (target.mayLandInPart ? await overtaken(gitDir, change, target, merged) : undefined) ??
    conflict(target, merged) ??
    (await unwritableFiles(gitDir, files)) ??
    (added.length > 0 ? await collision(gitDir, change, target, merged) : undefined);
  return { ...changed, tree: merged.tree, combined: merged.combined, regenerate: merged.regenerate, obstacle };
}
