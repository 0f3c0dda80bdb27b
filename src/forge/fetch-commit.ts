import type { Forge } from '../git/forge/reach-forge.js';
import { fetchUpstream } from '../git/forge/fetch-upstream.js';
import { HARMLESS } from '../git-socket/push/transport.js';
import type { Repository } from '../git-socket/repository/repository.js';
import type { CommitId } from '../protocol/ids.js';

const CHECKED_LIKE_A_PUSH = {
  'fetch.fsckObjects': 'true',
  ...Object.fromEntries(HARMLESS.map((fault) => [`fetch.fsck.${fault}`, 'ignore'])),
};

/** With no ref to write it needs no lock, and git does not connect for a commit that it already has in full. */
export function fetchCommit(
  { gitDir }: Repository,
  upstream: Forge,
  commit: CommitId,
  signal: AbortSignal,
): Promise<void> {
  return fetchUpstream(gitDir, upstream, commit, signal, CHECKED_LIKE_A_PUSH);
}
