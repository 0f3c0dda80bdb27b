import { isDeepStrictEqual } from 'node:util';
import { flagWarnings } from '../../broker/flags/flag-view.js';
import { holdsDivergence } from '../../broker/forge/upstream-commits.js';
import { tipOf } from '../../broker/landing/protected-branches.js';
import { askedReviewers } from '../../broker/reviews/review-requests.js';
import type { Instance } from '../../broker/settings/business.js';
import { projectFor } from '../../broker/settings/projects.js';
import { type Candidate, candidateById } from '../../broker/tasks/candidates.js';
import type { Submission } from '../../broker/tasks/choose-task.js';
import { prunedAt } from '../../broker/tasks/landed-branches.js';
import { mayLandInPart } from '../../broker/tasks/shared-commits.js';
import { askNamedReviewers, checkSubmission, type RoundFacts, submitRound } from '../../broker/tasks/submit-round.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { candidateView } from '../../broker/views/candidate-view.js';
import { changedPaths } from '../../git/changed-paths.js';
import { readSubject } from '../../git/commit-messages.js';
import { despitePrunes } from '../../git/despite-prunes.js';
import { readRef } from '../../git/refs.js';
import { branchRef, type CommitId, shortCommit, taskOf } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Output } from '../../protocol/operations/operations.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { foreseeObstacles } from '../foresee-obstacles.js';
import { baseState } from '../landing/base-state.js';
import { isOvertaken } from '../landing/merge-candidate.js';
import { refusalFor } from '../landing/obstacle.js';
import { overlongPaths } from '../landing/overlong-paths.js';
import type { Regeneration } from '../landing/regenerate.js';
import type { Repository } from '../repository/repository.js';
import { type Base, findBase } from './find-base.js';
import { findJoins, type Joins } from './find-joins.js';
import { requireMirrorable } from './mirror-limits.js';
import { pinCandidates } from './pin-candidates.js';
import { type Regenerated, regenerateToCompare, sameChangeWith } from './same-change.js';
import { forecast } from './submit-warnings.js';
import { taskWarnings } from './task-warnings.js';

async function submittedCommit(
  { broker, gitDir }: Repository,
  { project, branch, commit }: Submission,
): Promise<CommitId> {
  const found =
    (await readRef(gitDir, branchRef(branch))) ??
    prunedAt(broker, project, branch) ??
    notFound(`branch in ${project} named`, branch, 'Push it first.');
  if (!commit || commit === found) return found;
  throw new Refusal('candidate-changed', `${branch} is at ${shortCommit(found)}, not at ${shortCommit(commit)}.`, {
    next: 'Push, and submit again.',
  });
}

/** The same commit is then a new round: one that brings what its base would have, or only what has not landed. */
async function needsAnotherBase(repository: Repository, previous: Candidate, tip: CommitId): Promise<boolean> {
  const { broker, gitDir } = repository;
  if (previous.stackedOn && taskById(broker, taskOf(previous.stackedOn)).state === 'open') return false;
  const task = taskById(broker, previous.task);
  if ((await baseState(repository, task, [])) === 'replaced') return true;
  const { merges = [] } = projectFor(broker, task.project, task.into);
  return mayLandInPart(broker, task) && despitePrunes(() => isOvertaken(gitDir, previous, { merges, tip }));
}

async function describeRound(
  gitDir: string,
  { base, stackedOn, commits }: Base,
  commit: CommitId,
  { joins, discarded }: Joins,
): Promise<Omit<RoundFacts, 'sameChange' | 'combined'>> {
  const [{ paths, added }, subject] = await Promise.all([
    changedPaths(gitDir, base, commit),
    readSubject(gitDir, commit, LIMITS.titleLength),
  ]);
  const overlong = overlongPaths(added);
  if (overlong) throw refusalFor(shortCommit(commit), overlong);
  return { base, commit, stackedOn, joins, commits, paths: [...paths, ...discarded], subject };
}

/** Makes the pushed branch, or a commit `fetched` from the forge, the next round of its task. */
export async function requestReview(
  repository: Repository,
  caller: () => Instance,
  input: Submission,
  fetched?: CommitId,
): Promise<Output<'request_review'>> {
  for (let regenerated: Regenerated | undefined; ; ) {
    const answer = await trySubmit(repository, caller, input, { fetched, regenerated });
    if (!('rules' in answer)) {
      await repository.contentChecks.check(answer.candidate);
      return { ...answer, warnings: [...flagWarnings(repository.broker, answer.candidate), ...answer.warnings] };
    }
    regenerated = await regenerateToCompare(repository, answer);
  }
}

/** Changes nothing if a regeneration must come first, since no command is run under the lock. */
function trySubmit(
  repository: Repository,
  caller: () => Instance,
  input: Submission,
  { fetched, regenerated }: { fetched?: CommitId; regenerated?: Regenerated },
): Promise<Output<'request_review'> | Regeneration> {
  const { broker, gitDir } = repository;
  return repository.withLock(async (lock) => {
    const asked = { ...input, fetched: fetched !== undefined };
    // Who may submit is settled before git is asked, and what `stack` means depends on the commit.
    checkSubmission(broker, caller(), asked);
    const commit = fetched ?? (await submittedCommit(repository, input));
    const to = checkSubmission(broker, caller(), { ...asked, commit });
    const tip = tipOf(to.into);
    const previous = to.task?.candidate ? candidateById(broker, to.task.candidate) : null;
    const repeated =
      previous?.commit === commit && !(await needsAnotherBase(repository, previous, tip)) ? previous : undefined;
    const submitted = {
      commit,
      into: to.into.branch,
      tip,
      task: to.task,
      restored: to.restored,
      written: !!input.origin,
    };
    const base = repeated ? { ...repeated, commits: [] as CommitId[] } : await findBase(repository, submitted);
    // What upstream has taken by itself cannot be too large for it.
    if (!repeated && !holdsDivergence(broker, to.into, [commit]))
      await requireMirrorable(repository, { base: base.base, commit });
    const brought = await findJoins(repository, submitted, base.base);
    // What a merge brings and discards is a part of the change, though no diff shows it.
    const compared = !repeated && previous && isDeepStrictEqual(previous.joins, brought.joins) ? previous : undefined;
    const landsAsMerge = brought.joins.length > 0 || holdsDivergence(broker, to.into, base.commits.concat(commit));
    const [facts, same, { paths, warnings }] = await Promise.all([
      describeRound(gitDir, base, commit, brought),
      !!compared &&
        despitePrunes(() =>
          sameChangeWith(repository, submitted, { previous: compared, base: base.base, regenerated }),
        ),
      despitePrunes(() => forecast(repository, submitted, base, landsAsMerge)),
    ]);
    if (same && 'rules' in same) return same;
    const likeness = { sameChange: !!same, combined: same || [] };

    const candidate =
      repeated ?? submitRound(lock, caller(), input, to, { ...facts, ...likeness, paths: [...facts.paths, ...paths] });
    await pinCandidates(lock, repository);
    await foreseeObstacles(repository, candidate, warnings);
    const task = taskById(broker, candidate.task);
    if (repeated) askNamedReviewers(broker, task, repeated, input.reviewers);
    else warnings.unshift(...taskWarnings(broker, asked, to, candidate, base.commits));
    return { ...candidateView(task, candidate), reviewers: askedReviewers(broker, candidate.id), warnings };
  });
}
