import { quoted } from '../../broker/messages/quoted.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { oversizedFile } from '../../git/forge/oversized-file.js';
import { largestFileMiB } from '../../protocol/forge-place.js';
import { type CommitId, shortCommit } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Repository } from '../repository/repository.js';

/** Once such a file has landed, no later tip can be pushed to the forge. */
export async function requireMirrorable(
  { broker, project, gitDir }: Repository,
  change: { base: CommitId; commit: CommitId },
): Promise<void> {
  const limit = largestFileMiB(projectNamed(broker, project));
  const found = limit && (await oversizedFile(gitDir, change, limit * 2 ** 20));
  if (!found) return;
  const message = `${shortCommit(found.commit)} has ${quoted(found.path)}, and the mirror takes no file over ${limit} MiB.`;
  throw new Refusal('limit-exceeded', message, {
    next: 'Rewrite the commits without it, or keep it in Git LFS. A later commit that deletes it is not enough.',
    ...found,
  });
}
