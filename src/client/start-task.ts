import type { Call } from '../protocol/client.js';
import { taskId } from '../protocol/fields.js';
import type { CommitId, TaskId } from '../protocol/ids.js';
import { parseInput } from '../protocol/parse-input.js';
import { Refusal } from '../protocol/refusal.js';
import type { TaskView } from '../protocol/views.js';
import { applyOrigin } from './apply-origin.js';
import type { CheckoutOptions } from './checkout-options.js';
import { commitEdits, refuseUnfinishedMerge } from './commit-work.js';
import { fetchTip } from './fetch-tip.js';
import { refuseForeignCheckout } from './foreign-checkout.js';
import { LandedBranches } from './landed-branches.js';
import { Combiner } from './merging/combiner.js';
import { freshBranch } from './own-branch.js';
import { ProjectRemote } from './project-remote.js';
import { refuseUnfinishedRebase } from './replay.js';
import { checkOut, type Desk, listOpenTasks, localBranchOf, workOn } from './task-branches.js';
import { rememberAim } from './tracked-branch.js';
import { WorkTree } from './work-tree.js';

export interface StartOptions extends CheckoutOptions {
  /** Default: the caller's next assigned task, or none. */
  task?: string;
  /** The protected branch to start from, where there is no task to say. */
  into?: string;
}

interface Started {
  project: string;
  into: string;
  task: TaskId | null;
  title: string | null;
  branch: string;
  commit: CommitId;
  /** Uncommitted changes that came along. */
  carried: string[];
  /** Left to mend, in a revert, backport or merge that the service could not write. */
  conflicts: string[];
  /** Local branches that were deleted, since their work has landed. */
  pruned: string[];
  next: string;
}

/** The highest priority comes first, and then the oldest. */
function nextAssigned({ open, instance }: Desk, into: string | undefined): TaskId | undefined {
  return open
    .filter((task) => task.assignee === instance && !task.candidate && !task.held && task.into === (into ?? task.into))
    .toReversed()
    .toSorted((a, b) => b.priority - a.priority)[0]?.task;
}

export function refuseUnfitTask({ task, state, project }: TaskView, remote: ProjectRemote): void {
  if (project !== remote.project.name) {
    throw new Refusal('invalid-request', `${task} is a task of ${project}, not of ${remote.project.name}.`, {
      next: `Use a checkout of ${project}. For one of your own: landgate workspace open ${project}`,
    });
  }
  if (state === 'open') return;
  throw new Refusal('task-closed', `${task} ${state === 'landed' ? 'has landed' : 'was closed'}.`, {
    state,
    next: 'For further work: landgate start',
  });
}

/** Puts the checkout on a task's branch, or on a fresh one from the tip, and prunes the branches that have landed. */
export async function startTask(call: Call, folder: string, options: StartOptions): Promise<Started> {
  const tree = WorkTree.around(folder, options.runHooks);
  const named = options.task === undefined ? undefined : parseInput(taskId, options.task, 'task');
  refuseUnfinishedRebase(tree);
  refuseUnfinishedMerge(tree);
  const [{ instance }, remote] = await Promise.all([
    call('whoami', {}),
    ProjectRemote.of(call, tree, options.connection, options.project),
  ]);
  const { project } = remote;
  const desk = { tree, remote, instance, open: await listOpenTasks(call, project) };
  const id = named ?? nextAssigned(desk, options.into);
  const task = id && (await call('show_task', { task: id }));
  if (task) refuseUnfitTask(task, remote);
  const into = task?.into ?? options.into ?? project.defaultBranch;
  if (into !== (options.into ?? into)) throw new Refusal('invalid-request', `${id} is aimed at ${into}.`);
  await refuseForeignCheckout(tree, remote);
  const tip = await fetchTip(tree, remote, into);
  const branch = task ? await localBranchOf(desk, task) : freshBranch(instance);

  if (options.message !== undefined && !(await tree.branch())) {
    throw new Refusal('workspace-dirty', 'HEAD is detached, so a commit here would be on no branch.', {
      next: 'Start without a message: the changes come along.',
    });
  }
  await commitEdits(tree, instance, options.message, tip);
  const own = task && (await workOn(desk, task, branch));
  // What the service could not write is done here, unless some of the work is on the branch already.
  const origin = task && !task.candidate && (!own || (await tree.holds(tip, own))) ? task.origin : null;
  if (origin) await tree.refuseChanges('no', 'Commit them first, or start with a message, which commits them.');
  const commit = (origin ? tip : own) ?? tip;
  await checkOut(desk, branch, commit);
  if (!task && project.branches.length > 1) await rememberAim(tree, branch, into);
  const pruned = await (await LandedBranches.of(call, desk)).prune(tip);
  const carried = await tree.changedPaths();
  const combiner = origin && (await Combiner.of(call, desk, into, tip));
  const conflicts = origin && combiner ? await applyOrigin(desk, origin, combiner) : [];
  const aim = task || into === project.defaultBranch ? '' : ` --into ${into}`;
  const step =
    conflicts.length > 0
      ? 'Edit each conflicted file until no marker is left'
      : origin
        ? 'Check that it works'
        : 'Make the change';
  const next = `${step}, then run: landgate submit${aim}`;
  return {
    project: project.name,
    into,
    task: task?.task ?? null,
    title: task?.title ?? null,
    branch,
    commit,
    carried,
    conflicts,
    pruned,
    next: combiner?.hint(next) ?? next,
  };
}
