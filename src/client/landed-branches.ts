import type { Call } from '../protocol/client.js';
import { branchRef, type CommitId } from '../protocol/ids.js';
import { isProtected } from '../protocol/protected-branch.js';
import { taskNamedBy } from '../protocol/task-branch.js';
import type { TaskSummary } from '../protocol/views.js';
import { isFreshBranch } from './own-branch.js';
import { type Desk, pushedAs, taskOn } from './task-branches.js';

const REMEMBERED_LANDINGS = 500;
const LANDINGS_PER_BRANCH = 10;

/** Which local branches hold nothing but work that has landed. After a squash, git alone cannot tell. */
export class LandedBranches {
  private readonly call: Call;
  private readonly desk: Desk;
  private readonly landed: TaskSummary[];

  private constructor(call: Call, desk: Desk, landed: TaskSummary[]) {
    this.call = call;
    this.desk = desk;
    this.landed = landed;
  }

  static async of(call: Call, desk: Desk): Promise<LandedBranches> {
    const asked = { project: desk.remote.project.name, assignee: desk.instance, limit: REMEMBERED_LANDINGS };
    return new LandedBranches(call, desk, (await call('list_tasks', { ...asked, state: 'landed' })).tasks);
  }

  /** The commits that were submitted from the branch, and that the tip has, if only as a squash or as copies. */
  async roundsFrom(branch: string | undefined, tip: CommitId): Promise<string[]> {
    const { tree, remote, instance } = this.desk;
    const pushed = pushedAs(remote.project, instance, branch);
    const own = this.landed.filter((task) => task.branch === pushed || task.task === taskNamedBy(instance, pushed));
    const tasks = await Promise.all(
      own.slice(0, LANDINGS_PER_BRANCH).map(({ task }) => this.call('show_task', { task })),
    );
    const rounds: string[] = [];
    for (const { commit, rounds: all } of tasks) {
      const last = all.at(-1)?.commit;
      // A person may have rewound the branch past the landing, and it may have been on another branch.
      if (commit && last && (await tree.holds(tip, commit))) rounds.push(last);
    }
    return rounds;
  }

  /** Whether a task has landed from the branch, and nothing on the branch would be lost by going to the tip. */
  async has(branch: string, tip: CommitId): Promise<boolean> {
    const [{ tree }, ref, rounds] = [this.desk, branchRef(branch), await this.roundsFrom(branch, tip)];
    if (rounds.length === 0) return false;
    const rest = await tree.git(['rev-list', '--ignore-missing', '--parents', ref, '--not', tip, ...rounds]);
    if (rest === '') return true;
    // A sync may have left merges, and a merge can hold edits of its own.
    const onlyMerges = rest.split('\n').every((line) => line.split(' ').length > 2);
    return onlyMerges && (await tree.git(['diff', '--name-only', `${tip}...${ref}`, '--'])) === '';
  }

  /** Deletes them, and fresh branches that never got a commit, unless they are in use. Returns their names. */
  async prune(tip: CommitId): Promise<string[]> {
    const { tree, remote, instance } = this.desk;
    const pruned: string[] = [];
    for (const { name, current, linkedWorkTree } of Object.values((await tree.localBranches()).branches)) {
      if (current || linkedWorkTree || isProtected(remote.project, name) || taskOn(this.desk, name)) continue;
      const unused = isFreshBranch(instance, name) && (await tree.holds(tip, branchRef(name)));
      if (!unused && !(await this.has(name, tip))) continue;
      // Git refuses a branch that another worktree is rebasing or bisecting.
      await tree.git(['branch', '--delete', '--force', '--', name], { answers: [1] });
      if (!(await tree.commitAt(branchRef(name)))) pruned.push(name);
    }
    const tracking = pruned.map((name) => `${remote.name}/${name}`);
    if (pruned.length > 0) await tree.git(['branch', '--delete', '--remotes', '--', ...tracking], { answers: [1] });
    return pruned;
  }
}
