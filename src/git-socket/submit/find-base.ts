import type { Broker } from '../../broker/store/broker.js';
import { type Candidate, candidateById } from '../../broker/tasks/candidates.js';
import { type LatestRound, latestRoundsAt, mayLandInPart } from '../../broker/tasks/shared-commits.js';
import { type Task, taskById } from '../../broker/tasks/tasks.js';
import { commitsBetween } from '../../git/find-commits.js';
import { landedPart, squashHolding } from '../../git/landed-part.js';
import { gitLines } from '../../git/start-git.js';
import { type CandidateId, type CommitId, shortCommit, type TaskId, taskOf } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Repository } from '../repository/repository.js';

export interface Submitted {
  commit: CommitId;
  into: string;
  tip: CommitId;
  task: Task | undefined;
  /** An earlier round that this submit makes the latest of its task again. */
  restored?: Candidate;
  /** The service wrote it on a tip, so it is stacked on no task, whatever a branch that it merges holds. */
  written?: boolean;
}

export interface Base {
  base: CommitId;
  stackedOn: CandidateId | null;
  /** What the commit brings beyond its base. */
  commits: CommitId[];
}

function standsOn(broker: Broker, { stackedOn }: { stackedOn: CandidateId | null }, task: TaskId | undefined): boolean {
  if (!stackedOn) return false;
  const under = taskById(broker, taskOf(stackedOn));
  return (
    under.id === task ||
    (under.state === 'open' && standsOn(broker, candidateById(broker, under.candidate ?? stackedOn), task))
  );
}

/** Other tasks' latest rounds in the commit's history: open ones, and ones that were squashed since it left the branch. */
async function roundsUnder(
  { broker, project, gitDir }: Repository,
  submitted: Submitted,
  unlanded: CommitId[],
): Promise<LatestRound[]> {
  const { commit, into, tip, task, restored } = submitted;
  const rounds = latestRoundsAt(broker, project, into, unlanded).filter(
    (round) => round.task !== task?.id && round.task !== restored?.task,
  );
  if (restored && unlanded.includes(restored.commit)) rounds.push({ ...restored, landedAs: null });
  const same = rounds.find((round) => round.commit === commit && !round.landedAs);
  if (same)
    throw new Refusal('already-submitted', `${shortCommit(commit)} is already ${same.id}.`, { candidate: same.id });
  // This leaves out a squash that the commit has merged, and one that a person has rewound the branch past.
  const since = new Set(rounds.some((round) => round.landedAs) ? await commitsBetween(gitDir, commit, tip) : []);
  // Two tasks that each stood on the other could never land.
  return rounds.filter((round) => (round.landedAs ? since.has(round.landedAs) : !standsOn(broker, round, task?.id)));
}

/** Moves the base past commits that were squashed as a part of another task, which history alone does not show. */
async function pastSquashed({ broker, project, gitDir }: Repository, submitted: Submitted, found: Base): Promise<Base> {
  const { commit, into, tip, task } = submitted;
  if (!mayLandInPart(broker, { id: task?.id, project, into }, found.commits)) return found;
  const { bases, squashed } = await landedPart(gitDir, { base: found.base, commit }, tip);
  const [base, other] = bases;
  const stackedOn = base && !other && (await squashHolding(gitDir, base, squashed));
  return stackedOn ? { base, stackedOn, commits: await commitsBetween(gitDir, base, commit) } : found;
}

/** The one commit against which the change is shown and merged. */
export async function findBase(repository: Repository, submitted: Submitted): Promise<Base> {
  const { gitDir } = repository;
  const { commit, into, tip } = submitted;
  const [unlanded, forks] = await Promise.all([
    commitsBetween(gitDir, tip, commit),
    gitLines(gitDir, ['merge-base', '--all', tip, commit], { answers: [1] }),
  ]);
  if (forks.length === 0) {
    throw new Refusal('ambiguous-base', `${shortCommit(commit)} shares no history with ${into}.`, {
      next: `Rebase the work onto ${into}.`,
    });
  }
  const rounds = submitted.written ? [] : await roundsUnder(repository, submitted, unlanded);
  const possible = [...forks, ...rounds.map((round) => round.commit)];
  const bases = possible.length === 1 ? possible : await gitLines(gitDir, ['merge-base', '--independent', ...possible]);
  if (bases.length > 1) {
    const names = bases.map(
      (base) => rounds.find((round) => round.commit === base)?.id ?? `${into} at ${shortCommit(base)}`,
    );
    throw new Refusal('ambiguous-base', `${shortCommit(commit)} is built on ${names.join(' and on ')}.`);
  }
  const base = bases[0] as CommitId;
  const stackedOn = rounds.find((round) => round.commit === base)?.id ?? null;
  const commits = stackedOn ? await commitsBetween(gitDir, base, commit) : unlanded;
  const own = { base, stackedOn, commits };
  const found = submitted.written ? own : await pastSquashed(repository, submitted, own);
  if (found.base !== commit) return found;
  throw new Refusal('nothing-to-land', `${into} already has ${shortCommit(commit)}.`, {
    next: 'Commit a change first.',
  });
}
