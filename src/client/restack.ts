import type { Call } from '../protocol/client.js';
import { taskId } from '../protocol/fields.js';
import { branchRef, type CandidateId, type CommitId, type TaskId, taskOf } from '../protocol/ids.js';
import { parseInput } from '../protocol/parse-input.js';
import { Refusal } from '../protocol/refusal.js';
import type { CandidateView, TaskView } from '../protocol/views.js';
import type { CheckoutOptions } from './checkout-options.js';
import { commitEdits, refuseUnfinishedMerge } from './commit-work.js';
import { fetchRound, fetchTip, prepareFiles } from './fetch-tip.js';
import { Combiner } from './merging/combiner.js';
import { ProjectRemote } from './project-remote.js';
import { continueReplay, flatten, isReplaying, refuseUsersRebase, replay, workingBranch } from './replay.js';
import { refuseUnfitTask } from './start-task.js';
import { submitWork } from './submit-work.js';
import { checkOut, type Desk, listOpenTasks, localBranchOf, taskOn, workOn } from './task-branches.js';
import { WorkTree } from './work-tree.js';

export interface RestackOptions extends CheckoutOptions {
  /** A task of the stack; default: the branch's, or else all of the caller's stacks. */
  task?: string;
}

interface Restacked {
  /** With `conflicts` a replay is left under way, and the next restack goes on with it. */
  state: 'up-to-date' | 'restacked' | 'conflicts';
  /** The new rounds, lowest first. */
  submitted: CandidateId[];
  /** The branch that the checkout is left on. */
  branch: string | null;
  conflicts: string[];
  next: string;
}

const NEXT = {
  'up-to-date': 'There was nothing to replay.',
  restacked: 'Approvals were carried over wherever the change is the same.',
  conflicts: 'Edit each conflicted file until no marker is left, then run: landgate restack',
};

interface Member {
  task: TaskView;
  round: CandidateView;
  /** What it stands on, past any closed task. Undefined if that is the protected branch itself. */
  under: TaskView | undefined;
  /** Whether a closed task lay between. */
  dropsWork: boolean;
}

async function memberOf(call: Call, id: TaskId): Promise<Member> {
  const task = await call('show_task', { task: id });
  const round = task.rounds.at(-1) as CandidateView;
  let [below, dropsWork] = [round.stackedOn, false];
  while (below) {
    const under = await call('show_task', { task: taskOf(below) });
    if (under.state !== 'closed') return { task, round, under, dropsWork };
    dropsWork = true;
    below = under.rounds.find(({ candidate }) => candidate === below)?.stackedOn ?? null;
  }
  return { task, round, under: undefined, dropsWork };
}

/** The caller's open tasks in the stack of `anchor`, or in any stack, each after the one that it stands on. */
async function stackOf(call: Call, { open, instance }: Desk, anchor: TaskId | undefined): Promise<TaskId[]> {
  const own = open.filter(({ task, assignee, candidate }) => candidate && (assignee === instance || task === anchor));
  const members = await Promise.all(own.toReversed().map(({ task }) => memberOf(call, task)));
  const withThoseAbove = ({ task }: Member): TaskId[] => [
    task.task,
    ...members.filter(({ under }) => under?.task === task.task).flatMap(withThoseAbove),
  ];
  return members
    .filter(({ under }) => !members.some(({ task }) => task.task === under?.task))
    .map(withThoseAbove)
    .filter((stack) => !anchor || stack.includes(anchor))
    .flat();
}

/** What the task should stand on, if that is not its base. */
async function newBase({ tree, remote }: Desk, member: Member): Promise<CommitId | undefined> {
  const { task, round, under, dropsWork } = member;
  if (!round.stackedOn) return undefined;
  const latest = under?.rounds.at(-1);
  const intact = latest?.commit === round.base;
  if (latest && under?.state === 'open') return intact ? undefined : fetchRound(tree, remote, latest);
  // It can land as it is, and a new round would void its merge decision.
  if (intact && !dropsWork && ['decision', 'land', 'queue'].includes(task.stage)) return undefined;
  return fetchTip(tree, remote, task.into);
}

/** Puts the task's branch on its new base. Returns the paths left to mend. */
async function moveOnto(desk: Desk, { task, round, dropsWork }: Member, combiner: Combiner): Promise<string[]> {
  const [{ tree, remote, instance }, onto] = [desk, combiner.tip];
  const branch = await localBranchOf(desk, task);
  await checkOut(desk, branch, (await workOn(desk, task, branch)) ?? round.commit);
  const onOldBase = await tree.holds('HEAD', round.base);
  const onNewBase = await tree.holds('HEAD', onto);
  // It has been moved already: by hand, or by a replay that stopped at a conflict.
  if (dropsWork ? !onOldBase : onNewBase) return [];
  if (!onOldBase) {
    throw new Refusal('ambiguous-base', `${branch} holds neither the old base of ${task.task} nor the new one.`, {
      next: 'Submit the branch as it is, and restack again.',
    });
  }
  await prepareFiles(tree, remote, onto);
  await tree.refuseOverwritingIgnored(onto);
  // A rebase drops merges, and with them whatever was edited in one.
  if (await tree.git(['rev-list', '--merges', '--max-count=1', `${round.base}..HEAD`]))
    await flatten(tree, instance, round.base, task.title);
  return replay(tree, instance, { by: 'restack', branch, base: round.base, combiner });
}

/** Replays each task of a stack whose base was amended, landed or closed, and submits it. */
export async function restack(call: Call, folder: string, options: RestackOptions): Promise<Restacked> {
  const { connection, runHooks } = options;
  const tree = WorkTree.around(folder, runHooks);
  const named = options.task === undefined ? undefined : parseInput(taskId, options.task, 'task');
  refuseUsersRebase(tree);
  refuseUnfinishedMerge(tree);
  const [{ instance }, remote, start, head] = await Promise.all([
    call('whoami', {}),
    ProjectRemote.of(call, tree, connection, options.project),
    workingBranch(tree),
    tree.commitAt('HEAD'),
  ]);
  if (named) refuseUnfitTask(await call('show_task', { task: named }), remote);
  const desk = { tree, remote, instance, open: await listOpenTasks(call, remote.project) };
  const submitted: CandidateId[] = [];
  const answer = async (conflicts: string[], combiner?: Combiner): Promise<Restacked> => {
    const state = conflicts.length > 0 ? 'conflicts' : submitted.length > 0 ? 'restacked' : 'up-to-date';
    return {
      state,
      submitted,
      branch: (await workingBranch(tree)) ?? null,
      conflicts,
      next: combiner?.hint(NEXT[state]) ?? NEXT[state],
    };
  };
  const submit = async (task: TaskId): Promise<void> => {
    submitted.push(
      (await submitWork(call, folder, { connection, runHooks, project: remote.project.name, task })).candidate,
    );
  };

  const left = isReplaying(tree) ? await continueReplay(call, desk) : undefined;
  if (left?.conflicts.length) return answer(left.conflicts, left.combiner);
  await commitEdits(tree, instance, options.message);
  await tree.refuseChanges('no', 'Commit them first, or restack with a message, which commits them.');
  const here = taskOn(desk, start);
  const stack = await stackOf(call, desk, named ?? (here?.candidate ? here.task : undefined));
  const members = await Promise.all(stack.map((id) => memberOf(call, id)));
  for (const id of stack) {
    // The task under it may just have got a new round.
    const member = await memberOf(call, id);
    const onto = await newBase(desk, member);
    if (onto) {
      const combiner = await Combiner.of(call, desk, member.task.into, onto);
      const conflicts = await moveOnto(desk, member, combiner);
      if (conflicts.length > 0) return answer(conflicts, combiner);
      await submit(id);
    } else if (start && id === here?.task && members.some(({ under }) => under?.task === id)) {
      // A base that was amended here and not yet submitted.
      const amended = await workOn(desk, member.task, start);
      if (!amended || amended === member.round.commit) continue;
      await checkOut(desk, start, amended);
      await submit(id);
    }
  }
  const back = start ? await tree.commitAt(branchRef(start)) : head;
  if (start && back) await checkOut(desk, start, back);
  else if (back) await tree.changeFiles('checkout', (git) => git.checkout(['--detach', '--no-overwrite-ignore', back]));
  return answer([]);
}
