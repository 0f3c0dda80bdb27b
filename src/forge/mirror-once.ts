import { recordPush, recordSighting, sightingOf } from '../broker/forge/mirror-record.js';
import type { Branch } from '../broker/landing/branches.js';
import { protectedBranches } from '../broker/landing/protected-branches.js';
import { projectNamed } from '../broker/settings/projects.js';
import type { Repository } from '../git-socket/repository/repository.js';
import { commitsBetween } from '../git/find-commits.js';
import type { Forge } from '../git/forge/reach-forge.js';
import { listUpstream, pushUpstream } from '../git/forge/upstream-refs.js';
import { branchRef, type CommitId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { fetchCommit } from './fetch-commit.js';
import { mirrorTags } from './mirror-tags.js';

type Started = Branch & { tip: CommitId };

/** The commits that upstream has on the branch and the tip lacks. */
async function straysOf(
  repository: Repository,
  upstream: Forge,
  branch: Started,
  theirs: CommitId | null,
  signal: AbortSignal,
): Promise<CommitId[]> {
  if (!theirs || theirs === branch.tip) return [];
  const seen = sightingOf(repository.broker, branch);
  const isOurs = seen?.upstream === theirs && seen.upstreamOnly === 0;
  if (!isOurs) await fetchCommit(repository, upstream, theirs, signal);
  return commitsBetween(repository.gitDir, branch.tip, theirs);
}

/**
 * Looks at upstream, and pushes the recorded tips and the tags that it lacks. It takes no lock and writes no ref here.
 * Throws if upstream cannot be read, and returns why if it could be read but did not take everything.
 */
export async function mirrorOnce(repository: Repository, upstream: Forge, signal: AbortSignal): Promise<string | null> {
  const { broker, project, gitDir } = repository;
  const theirs = await listUpstream(gitDir, upstream, signal);
  const branches = protectedBranches(broker, projectNamed(broker, project)).filter(
    (branch): branch is Started => !!branch.tip,
  );

  const failures: string[] = [];
  for (const branch of branches) {
    const ref = branchRef(branch.branch);
    const found = theirs.get(ref) ?? null;
    try {
      const strays = await straysOf(repository, upstream, branch, found, signal);
      recordSighting(broker, branch, found, strays);
      if (found === branch.tip || strays.length > 0) continue;
      // A forge's hook declines a whole push for one ref, so each branch goes alone.
      const { pushed, failure } = await pushUpstream(gitDir, upstream, [{ ref, object: branch.tip }], signal);
      if (pushed.length > 0) recordPush(broker, branch);
      if (failure) failures.push(failure);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      failures.push(error.message);
    }
  }

  const tagFailure = await mirrorTags(repository, upstream, theirs, signal);
  return failures[0] ?? tagFailure ?? null;
}
