import { readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { GitProcess } from '../../git/git-process.js';

const receiving = new Map<string, { pushes: number; littered: boolean }>();

/**
 * A receive-pack that is killed leaves what it has received, in a folder that it named at random. Such folders go as
 * soon as the repository has no push under way whose folder they could be.
 */
export async function clearQuarantineAfter(git: GitProcess, gitDir: string): Promise<void> {
  const state = receiving.get(gitDir) ?? { pushes: 0, littered: false };
  receiving.set(gitDir, state);
  state.pushes++;
  const ending = await git.ended.catch(() => undefined);
  state.littered ||= ending?.status === null;
  if (--state.pushes > 0) return;
  receiving.delete(gitDir);
  if (!state.littered) return;
  const objects = join(gitDir, 'objects');
  // The list is made before another push can begin.
  for (const name of readdirSync(objects).filter((entry) => entry.startsWith('tmp_objdir-incoming-')))
    await rm(join(objects, name), { recursive: true, force: true, maxRetries: 3 });
}
