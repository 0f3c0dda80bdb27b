import type { Call } from '../protocol/client.js';
import type { CommitId } from '../protocol/ids.js';
import type { CombinedFile } from '../protocol/merges.js';
import { isProtected } from '../protocol/protected-branch.js';
import { Refusal } from '../protocol/refusal.js';
import type { TaskView } from '../protocol/views.js';
import type { CheckoutOptions } from './checkout-options.js';
import { authorConfig, commitEdits, commitWork } from './commit-work.js';
import { fetchTip, prepareFiles } from './fetch-tip.js';
import { LandedBranches } from './landed-branches.js';
import { Combiner, NO_UNION } from './merging/combiner.js';
import { landsByRebase, rebaseOnTip } from './merging/rebase-on-tip.js';
import { ProjectRemote } from './project-remote.js';
import { refuseUnfinishedRebase } from './replay.js';
import { checkOut, listOpenTasks, taskOn } from './task-branches.js';
import { trackedBranch } from './tracked-branch.js';
import { WorkTree } from './work-tree.js';

export interface SyncOptions extends CheckoutOptions {
  /** The protected branch to merge; default: the one that the branch's open task is aimed at. */
  into?: string;
  /** The caller could run any command here itself, so one that regenerates files needs neither a sandbox nor a review. */
  hasShell?: boolean;
}

interface Synced {
  project: string;
  into: string;
  tip: CommitId;
  /** With `conflicts` the merge or rebase is left under way, and the next submit concludes it. */
  state: 'up-to-date' | 'merged' | 'conflicts';
  conflicts: string[];
  /** Whether the work was put on top of the tip, and not merged with it. */
  rebased: boolean;
  combined: CombinedFile[];
  /** Local branches that were deleted, since their work has landed. */
  pruned: string[];
  next: string;
}

const NEXT = {
  'up-to-date': 'There was nothing to merge.',
  merged: 'Check that it still works, then submit again.',
  conflicts: 'Edit each conflicted file until no marker is left, then submit again, which concludes the sync.',
};

const AT_THE_TIP = 'You have everything that has landed.';

const FLATTENED = 'Your commits became one, since a rebase would have dropped what their merges hold.';

/** Returns the paths left to mend. */
async function merge(tree: WorkTree, instance: string, combiner: Combiner): Promise<string[]> {
  const { into, tip } = combiner;
  const flags = ['--ff', '--commit', '--no-squash', '--no-edit', '--no-autostash', '--no-verify-signatures'];
  const config = { ...(await authorConfig(tree, instance)), ...NO_UNION };
  try {
    await tree.changeFiles('merge', (git) => git.merge([...flags, `--message=Merge the tip of ${into}`, tip]), {
      config,
    });
    return [];
  } catch (error) {
    if ((await tree.conflictedPaths()).length === 0) throw error;
    const conflicts = await combiner.settle('theirs');
    if (conflicts.length === 0) await commitWork(tree, instance);
    return conflicts;
  }
}

/** Whether all that a command would see has been reviewed. A rebase also stops at commits that nobody has read alone. */
async function isReviewed(tree: WorkTree, task: TaskView | undefined, rebased: boolean): Promise<boolean> {
  const round = task?.rounds.at(-1);
  if (!task || !round || round.commit !== (await tree.commitAt('HEAD')) || round.stackedOn) return false;
  const approved = task.verdicts.some(
    ({ verdict, candidate }) => verdict === 'approve' && candidate === round.candidate,
  );
  return approved && task.missingReviews.length === 0 && (!rebased || round.base === (await tree.commitAt('HEAD~')));
}

/** Merges the tip of the protected branch into the checkout, or rebases onto it, and leaves conflict markers in the files. */
export async function syncWork(call: Call, folder: string, options: SyncOptions): Promise<Synced> {
  const tree = WorkTree.around(folder, options.runHooks);
  refuseUnfinishedRebase(tree);
  const [{ instance }, remote, current] = await Promise.all([
    call('whoami', {}),
    ProjectRemote.of(call, tree, options.connection, options.project),
    tree.branch(),
  ]);
  const { project } = remote;
  const desk = { tree, remote, instance, open: await listOpenTasks(call, project) };
  const aim = current && isProtected(project, current) ? current : taskOn(desk, current)?.into;
  const into = options.into ?? aim ?? (await trackedBranch(tree, remote, current))?.into ?? project.defaultBranch;
  const tip = await fetchTip(tree, remote, into);
  await prepareFiles(tree, remote, tip);

  const head = await tree.commitAt('HEAD');
  if (head && !(await tree.git(['merge-base', head, tip], { answers: [1] }))) {
    throw new Refusal('invalid-request', `${tree.checkout.root} shares no history with ${into} of ${project.name}.`, {
      next: 'Sync in a checkout of that project. In a shallow clone, first run: git fetch --unshallow',
    });
  }

  await commitEdits(tree, instance, options.message, tip);
  const before = await tree.commitAt('HEAD');
  const landed = await LandedBranches.of(call, desk);
  const combiner = await Combiner.of(call, desk, into, tip);
  let [conflicts, rebased, flattened] = [[] as string[], false, false];
  // With no work of its own a branch goes straight to the tip. Merging a squash of its commits would keep it apart for good.
  if (current && before && ((await tree.holds(tip, before)) || (await landed.has(current, tip)))) {
    await checkOut(desk, current, tip);
  } else {
    await tree.refuseChanges('no', 'Commit them first, or sync with a message, which commits them.');
    const open = taskOn(desk, current);
    const task = open && (await call('show_task', { task: open.task }));
    rebased = !!before && !task?.landsAsMerge && (await landsByRebase(desk, combiner));
    combiner.mayRunUnconfined = options.hasShell ?? (await isReviewed(tree, task, rebased));
    if (rebased) {
      const rebasing = { branch: current, task, landed: await landed.roundsFrom(current, tip), combiner };
      ({ conflicts, flattened } = await rebaseOnTip(call, desk, rebasing));
    } else {
      if (before) await tree.refuseOverwritingIgnored(tip);
      conflicts = await merge(tree, instance, combiner);
    }
  }
  const after = await tree.commitAt('HEAD');
  const state = conflicts.length > 0 ? 'conflicts' : after === before ? 'up-to-date' : 'merged';
  const step = state === 'merged' && after === tip ? AT_THE_TIP : NEXT[state];
  const next = combiner.hint(flattened ? `${FLATTENED} ${step}` : step);
  const { combined } = combiner;
  return {
    project: project.name,
    into,
    tip,
    state,
    conflicts,
    rebased,
    combined,
    pruned: await landed.prune(tip),
    next,
  };
}
