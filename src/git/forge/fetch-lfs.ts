import { join } from 'node:path';
import type { CommitId } from '../../protocol/ids.js';
import { runGit } from '../start-git.js';
import { type Forge, type ForgeAnswer, reachForge } from './reach-forge.js';

export interface LfsFetch {
  gitDir: string;
  commit: CommitId;
  /** Where git-lfs keeps objects, each of which it has checked against its name. */
  store: string;
  /** A folder for a repository that is thrown away. */
  scratch: string;
}

export function lfsObjectIn(store: string, oid: string): string {
  return join(store, 'objects', oid.slice(0, 2), oid.slice(2, 4), oid);
}

/** Git LFS writes to the config of the repository that it runs in, and obeys its `.lfsconfig`. So it gets an empty one. */
export async function fetchLfs(
  forge: Forge,
  { gitDir, commit, store, scratch }: LfsFetch,
  signal: AbortSignal,
): Promise<ForgeAnswer> {
  const own = join(scratch, 'lfs.git');
  await runGit(own, ['init', '--quiet', '--bare', '--template=']);
  return reachForge(own, forge, ['lfs', 'fetch', 'forge', commit], {
    cwd: own,
    env: {
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(gitDir, 'objects')),
      // Git LFS asks a store again for as long as it is offered a credential.
      LANDGATE_REFUSED: join(own, 'credential-refused'),
    },
    config: {
      'remote.forge.url': forge.url,
      'lfs.url': forge.url,
      'lfs.storage': store,
      'lfs.transfer.maxretries': '2',
    },
    signal,
  });
}
