import { isDeepStrictEqual } from 'node:util';
import { tipOf } from '../../broker/landing/branches.js';
import { askedReviewers } from '../../broker/reviews/review-requests.js';
import type { Instance } from '../../broker/settings/business.js';
import { type Candidate, candidateById } from '../../broker/tasks/candidates.js';
import type { Submission } from '../../broker/tasks/choose-task.js';
import { prunedAt } from '../../broker/tasks/landed-branches.js';
import { mayLandInPart } from '../../broker/tasks/shared-commits.js';
import { askNamedReviewers, checkSubmission, type RoundFacts, submitRound } from '../../broker/tasks/submit-round.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { candidateView } from '../../broker/views/candidate-view.js';
import { changedPaths } from '../../git/changed-paths.js';
import { readSubject } from '../../git/commit-messages.js';
import { mergeChange } from '../../git/merge.js';
import { readRef, treeOf } from '../../git/refs.js';
import { branchRef, type CommitId, shortCommit, taskOf } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Output } from '../../protocol/operations/operations.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { foreseeObstacles } from '../foresee-obstacles.js';
import { baseState } from '../landing/base-state.js';
import { isOvertaken } from '../landing/merge-candidate.js';
import { refusalFor } from '../landing/obstacle.js';
import { overlongPaths } from '../landing/overlong-paths.js';
import type { Repository } from '../repository/repository.js';
import { type Base, findBase, type Submitted } from './find-base.js';
import { findJoins } from './find-joins.js';
import { pinCandidates } from './pin-candidates.js';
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
  return mayLandInPart(broker, task) && isOvertaken(gitDir, previous, tip);
}

async function describeRound(
  repository: Repository,
  submitted: Submitted,
  { base, stackedOn, commits }: Base,
  previous: Candidate | null,
): Promise<RoundFacts> {
  const [{ gitDir }, { commit }] = [repository, submitted];
  const [{ paths, added }, { joins, discarded }, tree, subject, before] = await Promise.all([
    changedPaths(gitDir, base, commit),
    findJoins(repository, submitted, base),
    treeOf(gitDir, commit),
    readSubject(gitDir, commit, LIMITS.titleLength),
    previous && mergeChange(gitDir, previous, base),
  ]);
  const overlong = overlongPaths(added);
  if (overlong) throw refusalFor(shortCommit(commit), overlong);
  // What a merge brings and discards is a part of the change, though no diff shows it.
  const sameChange = !!before?.clean && before.tree === tree && isDeepStrictEqual(previous?.joins, joins);
  return { base, commit, stackedOn, joins, commits, paths: [...paths, ...discarded], subject, sameChange };
}

/** Makes the pushed branch, or a commit `fetched` from the forge, the next round of its task. */
export function requestReview(
  repository: Repository,
  caller: () => Instance,
  input: Submission,
  fetched?: CommitId,
): Promise<Output<'request_review'>> {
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
    const submitted = { commit, into: to.into.branch, tip, task: to.task, restored: to.restored };
    const base = repeated ? { ...repeated, commits: [] } : await findBase(repository, submitted);
    const [facts, { paths, warnings }] = await Promise.all([
      describeRound(repository, submitted, base, repeated ? null : previous),
      forecast(repository, submitted, base),
    ]);

    const candidate =
      repeated ?? submitRound(lock, caller(), input, to, { ...facts, paths: [...facts.paths, ...paths] });
    await pinCandidates(lock, repository);
    await foreseeObstacles(repository, candidate, warnings);
    const task = taskById(broker, candidate.task);
    if (repeated) askNamedReviewers(broker, task, repeated, input.reviewers);
    else warnings.unshift(...taskWarnings(broker, asked, to, candidate, base.commits));
    return { ...candidateView(task, candidate), reviewers: askedReviewers(broker, candidate.id), warnings };
  });
}
