import { recordUpstreamCommits } from '../broker/forge/upstream-commits.js';
import { protectedBranches, tipOf } from '../broker/landing/protected-branches.js';
import type { Instance } from '../broker/settings/business.js';
import { projectNamed } from '../broker/settings/projects.js';
import { appendEvent } from '../broker/store/trail.js';
import { checkSubmission } from '../broker/tasks/submit-round.js';
import type { Repository } from '../git-socket/repository/repository.js';
import { requestReview } from '../git-socket/submit/request-review.js';
import { commitsBetween, findCommit } from '../git/find-commits.js';
import { listUpstream } from '../git/forge/upstream-refs.js';
import { submoduleRefusal, walkCommits } from '../git/gitlinks.js';
import { branchRef, type CommitId, type RefName, shortCommit } from '../protocol/ids.js';
import type { Input, Output } from '../protocol/operations/operations.js';
import { isProtected } from '../protocol/protected-branch.js';
import { notFound, Refusal } from '../protocol/refusal.js';
import { fetchCommit } from './fetch-commit.js';
import { upstreamOf } from './upstream.js';

/** The name that stands for the working branch of a ref upstream. */
export function submittedAs(ref: RefName): string {
  return `from-upstream/${/^refs\/heads\/(.+)/.exec(ref)?.[1] ?? ref.replace(/^refs\/|\/head$/g, '')}`;
}

export async function fetchRef(
  repository: Repository,
  ref: RefName,
  wanted: CommitId | undefined,
  signal: AbortSignal,
): Promise<CommitId> {
  const { gitDir } = repository;
  const upstream = await upstreamOf(repository, signal);
  const commit =
    (await listUpstream(gitDir, upstream, signal, ref)).get(ref) ??
    notFound(`ref at ${upstream.url} named`, ref, 'Name a branch there, or a pull request as refs/pull/N/head.');
  if (wanted && wanted !== commit) {
    throw new Refusal('candidate-changed', `${ref} is at ${shortCommit(commit)}, not at ${shortCommit(wanted)}.`, {
      next: 'Look at it again, then submit.',
    });
  }
  await fetchCommit(repository, upstream, commit, signal);
  if ((await findCommit(gitDir, commit)) === commit) return commit;
  throw new Refusal('invalid-object', `${ref} does not point at a commit.`, {
    next: 'Name a branch or a pull request.',
  });
}

/** What a pull request brings that no protected branch has. Like a push, it may add no submodule. */
export async function proposedCommits({ broker, project, gitDir }: Repository, commit: CommitId): Promise<CommitId[]> {
  const tips = protectedBranches(broker, projectNamed(broker, project)).flatMap(({ tip }) => tip ?? []);
  const { commits, gitlink } = await walkCommits(gitDir, [commit], tips);
  if (gitlink) throw submoduleRefusal(gitlink);
  return commits;
}

/** Submits a ref of the mirror in the caller's name. No branch is written: the candidate's own ref keeps the commit. */
export async function submitUpstream(
  repository: Repository,
  caller: () => Instance,
  { ref: named, ...input }: Input<'submit_upstream'>,
  signal: AbortSignal,
): Promise<Output<'submit_upstream'>> {
  const { broker, project, gitDir } = repository;
  const ref = named.startsWith('refs/') ? (named as RefName) : branchRef(named);
  const theirBranch = /^refs\/heads\/(.+)/.exec(ref)?.[1];
  const diverged = theirBranch && isProtected(projectNamed(broker, project), theirBranch) ? theirBranch : undefined;
  const branch = submittedAs(ref);
  const submission = { ...input, branch, into: input.into ?? diverged };
  const { into } = checkSubmission(broker, caller(), { ...submission, fetched: true });
  const joins = diverged === into.branch;

  const commit = await fetchRef(repository, ref, input.commit, signal);
  // Before the task exists, so that no early run can start on it.
  if (joins) recordUpstreamCommits(broker, project, await commitsBetween(gitDir, tipOf(into), commit), diverged);
  else recordUpstreamCommits(broker, project, await proposedCommits(repository, commit));
  const title = input.title ?? (joins ? `Bring in what was pushed to ${diverged} upstream` : undefined);
  const round = await requestReview(repository, caller, { ...submission, title }, commit);
  appendEvent(broker, 'upstream.submitted', caller().name, round.candidate, { project, ref, commit });
  return { ...round, branch };
}
