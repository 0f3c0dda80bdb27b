import { dirname, join } from 'node:path';
import { syncPath } from '../../protocol/sync-to-disk.js';

/** Git syncs a ref's file, but not the folder into which it renames it. Until then a power cut would undo the push. */
export async function syncRefs(gitDir: string, refs: Iterable<string>): Promise<void> {
  for (const folder of new Set([...refs].map(dirname))) {
    await syncPath(join(gitDir, folder)).catch((error: NodeJS.ErrnoException) => {
      // Git removes a folder whose last ref is deleted or packed.
      if (error.code === 'ENOENT') return syncPath(gitDir);
      throw error;
    });
  }
}
