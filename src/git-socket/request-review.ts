import { tipOf } from '../broker/branches.js';
import type { Instance } from '../broker/business.js';
import { type Candidate, candidateById, candidateView } from '../broker/candidates.js';
import { askedReviewers } from '../broker/review-requests.js';
import { askNamedReviewers, checkSubmission, type RoundFacts, submitRound } from '../broker/submit-round.js';
import { taskById } from '../broker/tasks.js';
import { changedPaths } from '../git/changed-paths.js';
import { mergeChange } from '../git/merge.js';
import { readRef } from '../git/refs.js';
import { gitText } from '../git/start-git.js';
import { branchRef, type CommitId, shortCommit, taskOf } from '../protocol/ids.js';
import { LIMITS } from '../protocol/limits.js';
import type { Input, Output } from '../protocol/operations.js';
import { notFound, Refusal } from '../protocol/refusal.js';
import { baseState } from './base-state.js';
import { type Base, findBase } from './find-base.js';
import { pinCandidates } from './pin-candidates.js';
import type { Repository } from './repository.js';
import { forecast } from './submit-warnings.js';

type Submission = Input<'request_review'>;

async function submittedCommit({ gitDir }: Repository, { project, branch, commit }: Submission): Promise<CommitId> {
  const found =
    (await readRef(gitDir, branchRef(branch))) ?? notFound(`branch in ${project} named`, branch, 'Push it first.');
  if (!commit || commit === found) return found;
  throw new Refusal('candidate-changed', `${branch} is at ${shortCommit(found)}, not at ${shortCommit(commit)}.`, {
    next: 'Push, and submit again.',
  });
}

/** The same commit is then a new round, which shows and brings what its base would have. */
async function hasLostItsBase(repository: Repository, { task, stackedOn }: Candidate): Promise<boolean> {
  const { broker } = repository;
  if (stackedOn && taskById(broker, taskOf(stackedOn)).state === 'open') return false;
  return (await baseState(repository, taskById(broker, task), [])) === 'replaced';
}

async function describeRound(
  gitDir: string,
  { base, stackedOn, commits }: Base,
  commit: CommitId,
  previous: Candidate | null,
): Promise<RoundFacts> {
  const [{ paths }, shown, before] = await Promise.all([
    changedPaths(gitDir, base, commit),
    gitText(gitDir, ['log', '-1', '--format=%T%s', commit]),
    previous && mergeChange(gitDir, previous, base),
  ]);
  const [tree, subject] = [shown.slice(0, 40), shown.slice(40, 40 + LIMITS.titleLength).trim()];
  return { base, commit, stackedOn, commits, paths, subject, sameChange: !!before?.clean && before.tree === tree };
}

/** Makes the pushed branch, or a commit `fetched` from the forge, the next round of its task. */
export function requestReview(
  repository: Repository,
  caller: () => Instance,
  input: Submission,
  fetched?: CommitId,
): Promise<Output<'request_review'>> {
  const { broker, gitDir } = repository;
  return repository.withLock(async (held) => {
    const to = checkSubmission(broker, caller(), input);
    const [tip, commit] = [tipOf(to.into), fetched ?? (await submittedCommit(repository, input))];
    const { branch } = to.into;
    const previous = to.task?.candidate ? candidateById(broker, to.task.candidate) : null;
    const repeated =
      previous?.commit === commit && !(await hasLostItsBase(repository, previous)) ? previous : undefined;
    const base = repeated
      ? { ...repeated, commits: [] }
      : await findBase(repository, { commit, into: branch, tip, task: to.task });
    const [facts, { paths, warnings }] = await Promise.all([
      describeRound(gitDir, base, commit, repeated ? null : previous),
      forecast(repository, { base: base.base, commit }, { branch, tip }, to.task?.id, base.stackedOn),
    ]);

    const candidate =
      repeated ?? submitRound(held, caller(), input, to, { ...facts, paths: [...facts.paths, ...paths] });
    await pinCandidates(held, repository);
    const task = taskById(broker, candidate.task);
    if (repeated) askNamedReviewers(broker, task, repeated, input.reviewers);
    return { ...candidateView(task, candidate), reviewers: askedReviewers(broker, candidate.id), warnings };
  });
}
