import { landingGrounds } from '../../broker/audit/landing-grounds.js';
import { pushersOf, type RecordedMove, recordedMoves, tasksBringing } from '../../broker/audit/recorded-moves.js';
import { commitsBetween } from '../../git/find-commits.js';
import { commitsStartingWith, descendantsOf } from '../../git/reading/commit-lookup.js';
import { describeCommit } from '../../git/reading/list-commits.js';
import type { CommitId, TaskId } from '../../protocol/ids.js';
import type { Arrival } from '../../protocol/operations/audit.js';
import type { Output } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import type { BareRepository } from '../repository/bare-repository.js';

type Move = RecordedMove & { commit: CommitId };

async function commitNamed({ gitDir, project }: BareRepository, prefix: string): Promise<CommitId> {
  const [commit, another] = await commitsStartingWith(gitDir, prefix);
  if (another) {
    throw new Refusal('invalid-request', `More than one commit of ${project} starts with ${prefix}.`, {
      next: 'Give more of the id.',
    });
  }
  if (commit) return commit;
  throw new Refusal('not-found', `${project} has no commit ${prefix}.`, {
    next: 'Check the id and the project. A commit that was never pushed is unknown here.',
  });
}

/** `landedIn` are the tasks that brought the commit in the round that landed. */
async function arrivalsOf(
  { broker, gitDir, project }: BareRepository,
  commit: CommitId,
  landedIn: (TaskId | null)[],
): Promise<Arrival[]> {
  const recorded = recordedMoves(broker, project);
  const tips = new Map(recorded.map((move) => [move.branch, move.commit]));
  const moves = recorded.filter((move): move is Move => move.commit !== null);
  const heads = moves.map((move) => move.commit);
  const holding = await descendantsOf(gitDir, commit, heads);
  // A landing that was found on a drifted branch vouches for nothing that was slipped in under it.
  const brings = (move: Move): boolean =>
    holding.has(move.commit) && (!move.reconciledBy || move.commit === commit || landedIn.includes(move.task));
  const firsts = [...tips.keys()].map((branch) => moves.find((move) => move.branch === branch && brings(move)));
  const isRewrite = (move: Move): boolean => landedIn.includes(move.task) && !holding.has(move.commit);

  const arrivals: Arrival[] = [];
  for (const move of moves.filter((one) => firsts.includes(one) || isRewrite(one))) {
    const { task: _task, reconciledBy: _reconciledBy, landing, ...facts } = move;
    const [rewritten, tip] = [isRewrite(move), tips.get(move.branch)];
    const stillThere = !!tip && (rewritten ? await descendantsOf(gitDir, move.commit, [tip]) : holding).has(tip);
    arrivals.push({ ...facts, rewritten, stillThere, landing: landing && landingGrounds(broker, landing) });
  }
  return arrivals;
}

/** Answers from the record and from git's history. A commit's trailers play no part, since anyone can write them. */
export async function showCommit(repository: BareRepository, prefix: string): Promise<Output<'show_commit'>> {
  const { broker, gitDir, project } = repository;
  const commit = await commitNamed(repository, prefix);
  const { subject, author } = await describeCommit(gitDir, commit);
  const tasks = tasksBringing(broker, project, commit);
  const landedIn: TaskId[] = [];
  for (const { task, state, base, head } of tasks)
    if (state === 'landed' && (await commitsBetween(gitDir, base, head)).includes(commit)) landedIn.push(task);
  return {
    project,
    commit,
    subject,
    author,
    pushers: pushersOf(broker, project, commit),
    tasks: tasks.map(({ task, state }) => ({ task, state })),
    arrivals: await arrivalsOf(repository, commit, landedIn),
  };
}
