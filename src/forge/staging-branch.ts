import { projectNamed } from '../broker/settings/projects.js';
import { forgeFailed } from '../git/forge/reach-forge.js';
import { pushUpstream } from '../git/forge/upstream-refs.js';
import type { Repository } from '../git-socket/repository/repository.js';
import { branchRef, type CommitId } from '../protocol/ids.js';
import { isProtected } from '../protocol/protected-branch.js';
import { Refusal } from '../protocol/refusal.js';
import { upstreamOf } from './upstream.js';

/** Puts a commit on an unprotected branch upstream, or with `null` deletes that branch. It never forces. */
export async function setStagingBranch(
  repository: Repository,
  branch: string,
  commit: CommitId | null,
  signal: AbortSignal,
): Promise<void> {
  const { broker, project, gitDir } = repository;
  const upstream = await upstreamOf(repository, signal);
  if (isProtected(projectNamed(broker, project), branch)) {
    throw new Refusal('protected-branch', `${branch} is protected, so upstream gets only what has landed on it.`, {
      next: 'Stage under another name.',
    });
  }
  const { failure } = await pushUpstream(gitDir, upstream, [{ ref: branchRef(branch), object: commit }], signal);
  if (failure) throw forgeFailed(upstream, failure);
}
