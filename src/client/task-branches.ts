import type { Call, Output } from '../protocol/client.js';
import { branchRef, type CommitId } from '../protocol/ids.js';
import { isProtected } from '../protocol/protected-branch.js';
import { Refusal } from '../protocol/refusal.js';
import { taskBranch, taskNamedBy } from '../protocol/task-branch.js';
import type { TaskSummary, TaskView } from '../protocol/views.js';
import { fetchRound, prepareFiles } from './fetch-tip.js';
import { ownBranch } from './own-branch.js';
import type { Project, ProjectRemote } from './project-remote.js';
import type { WorkTree } from './work-tree.js';

/** One instance's checkout of a project, with the project's open tasks, newest first. */
export interface Desk {
  tree: WorkTree;
  remote: ProjectRemote;
  instance: string;
  open: TaskSummary[];
}

export async function listOpenTasks(call: Call, project: Project): Promise<TaskSummary[]> {
  const tasks: TaskSummary[] = [];
  let cursor: string | null = null;
  do {
    const page: Output<'list_tasks'> = await call('list_tasks', { project: project.name, limit: 500, cursor });
    tasks.push(...page.tasks);
    cursor = page.cursor;
  } while (cursor);
  return tasks;
}

/** The branch that a submit pushes to from a local branch, or from a detached HEAD. */
export function pushedAs(project: Project, instance: string, local: string | undefined): string {
  return local && !isProtected(project, local) ? local : ownBranch(instance, local);
}

/** The open task that a submit from a local branch continues. */
export function taskOn({ remote, instance, open }: Desk, local: string | undefined): TaskSummary | undefined {
  const pushed = pushedAs(remote.project, instance, local);
  const named = taskNamedBy(instance, pushed);
  return open.find(({ branch }) => branch === pushed) ?? open.find(({ task }) => task === named);
}

/** Checks a local branch out. Git takes uncommitted changes along, and stops before it would overwrite one. */
export async function checkOut({ tree, remote }: Desk, branch: string, commit: CommitId): Promise<void> {
  const at = await tree.commitAt(branchRef(branch));
  if (at === commit && branch === (await tree.branch())) return;
  await tree.refuseLosingCommits();
  await prepareFiles(tree, remote, commit);
  const target = at === commit ? [branch] : ['--no-track', '-B', branch, commit];
  await tree.changeFiles('checkout', (git) => git.checkout(['--no-overwrite-ignore', ...target, '--']));
}

/** The local branch to work on a task in: its own, unless that is another's, another task's or another worktree's. */
export async function localBranchOf(desk: Desk, task: TaskView): Promise<string> {
  const { tree, instance } = desk;
  const round = task.rounds.at(-1);
  const { branches, current } = await tree.localBranches();
  const names = [taskBranch(instance, round?.candidate ?? task.task)];
  if (task.branch && task.assignee === instance && taskOn(desk, task.branch)?.task === task.task) {
    names.unshift(task.branch);
    const fromProtected = task.branch === ownBranch(instance, task.into) && task.into in branches;
    if (fromProtected && round && (current === task.into || (await tree.holds(branchRef(task.into), round.commit))))
      names.unshift(task.into);
  }
  const free = names.find((name) => !branches[name]?.linkedWorkTree);
  if (free) return free;
  throw new Refusal('already-exists', `${names[0]}, the branch of ${task.task}, is checked out in another worktree.`, {
    next: 'Work on the task there. `git worktree list` shows where.',
  });
}

/** Where a task's work stands: the local branch, unless that is missing or only behind the latest round. */
export async function workOn({ tree, remote }: Desk, task: TaskView, branch: string): Promise<CommitId | undefined> {
  const round = task.rounds.at(-1);
  const local = await tree.commitAt(branchRef(branch));
  if (!round) return local;
  const submitted = await fetchRound(tree, remote, round);
  const outdated = !local || task.rounds.some(({ commit }) => commit === local) || (await tree.holds(submitted, local));
  return outdated ? submitted : local;
}
