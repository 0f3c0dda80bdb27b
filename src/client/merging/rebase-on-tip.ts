import type { Call } from '../../protocol/client.js';
import { firstBytes } from '../../protocol/first-bytes.js';
import { type CommitId, taskOf } from '../../protocol/ids.js';
import { CUTS } from '../../protocol/limits.js';
import { Refusal } from '../../protocol/refusal.js';
import type { TaskView } from '../../protocol/views.js';
import { flatten, replay } from '../replay.js';
import type { Desk } from '../task-branches.js';
import type { Combiner } from './combiner.js';

/** Whether the work lands by rebase. It does not if it brings commits of another protected branch. */
export async function landsByRebase({ tree, remote }: Desk, { into, tip, merging }: Combiner): Promise<boolean> {
  if (merging.strategy !== 'rebase') return false;
  const others = remote.project.branches
    .filter(({ branch }) => branch !== into)
    .flatMap((other) => [other.tip ?? [], remote.trackingRef(other.branch)].flat());
  const count = (without: string[]): Promise<string> =>
    tree.git(['rev-list', '--count', '--ignore-missing', 'HEAD', '--not', tip, ...without, '--']);
  return others.length === 0 || (await count([])) === (await count(others));
}

/** The base of a stacked task, once the work under it has landed. Until then a rebase would copy that work. */
async function landedBase(call: Call, { tree }: Desk, tip: CommitId, task: TaskView): Promise<CommitId[] | 'current'> {
  const round = task.rounds.at(-1);
  if (!round?.stackedOn || !(await tree.holds('HEAD', round.base))) return [];
  const under = await call('show_task', { task: taskOf(round.stackedOn) });
  if (under.state !== 'open') return under.state === 'landed' ? [round.base] : [];
  if (await tree.holds('HEAD', tip)) return 'current';
  throw new Refusal('base-not-landed', `${task.task} is stacked on ${under.task}, which has to be rebased first.`, {
    next: `Sync and submit ${under.task}, then run: landgate restack`,
  });
}

interface Rebasing {
  branch: string | undefined;
  task: TaskView | undefined;
  /** Commits that have landed, as copies, from this branch. */
  landed: string[];
  combiner: Combiner;
}

/** Replays the checked-out branch on the tip. Returns the paths left to mend, and whether its commits had to become one. */
export async function rebaseOnTip(
  call: Call,
  desk: Desk,
  { branch = '', task, landed, combiner }: Rebasing,
): Promise<{ conflicts: string[]; flattened: boolean }> {
  const [{ tree, instance }, { tip }] = [desk, combiner];
  const under = task ? await landedBase(call, desk, tip, task) : [];
  if (under === 'current') return { conflicts: [], flattened: false };
  const own = (await tree.git(['rev-list', '--topo-order', 'HEAD', `^${tip}`, '--'])).split('\n');
  const copied = own.find((commit) => [...under, ...landed].includes(commit)) as CommitId | undefined;
  const range = ['HEAD', `^${tip}`, ...(copied ? [`^${copied}`] : []), '--'];
  const hasMerges = !!(await tree.git(['rev-list', '--merges', '--max-count=1', ...range]));
  if (!hasMerges && !copied && (await tree.holds('HEAD', tip))) return { conflicts: [], flattened: false };

  await tree.refuseOverwritingIgnored(tip);
  // A rebase drops merges, and with them whatever was mended or edited in one.
  const log = ['log', '--no-show-signature'];
  const edits =
    hasMerges && (await tree.git([...log, '--merges', '--remerge-diff', '--format=', '--name-only', ...range]));
  const flattened = hasMerges && !!(edits || copied);
  let base = copied ?? tip;
  if (flattened) {
    const messages = await tree.git([...log, '--reverse', '--no-merges', '--format=%B', ...range]);
    const fork = (await tree.git(['merge-base', 'HEAD', tip])) as CommitId;
    base = copied && (await tree.holds(copied, fork)) ? copied : fork;
    await flatten(
      tree,
      instance,
      base,
      firstBytes(messages.trim(), CUTS.squashMessageBytes) || 'Keep what a merge changed',
    );
  }
  return { conflicts: await replay(tree, instance, { by: 'sync', branch, base, combiner }), flattened };
}
