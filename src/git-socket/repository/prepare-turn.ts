import { finishMove } from '../../broker/landing/finish-move.js';
import type { Lock } from '../../broker/landing/lock.js';
import { listedProject } from '../../broker/settings/protection.js';
import { settleIntent } from '../landing/settle-intent.js';
import { followCodeOwners } from '../projects/code-owners.js';
import { updateProtection } from '../projects/protection.js';
import { orOutOfService } from './damage.js';
import type { ServedRepository } from './served-repository.js';

export async function catchUp(repository: ServedRepository, lock: Lock): Promise<void> {
  await orOutOfService(repository, 'A move of a protected branch was cut short, and cannot be settled', async () => {
    const moved = await settleIntent(lock, repository.gitDir);
    if (moved) finishMove(lock, moved);
  });
  await updateProtection(repository, lock);
  await followCodeOwners(repository);
}

/** What comes before any work under the lock. A project that has left the file only has its landings refused. */
export async function prepareTurn(repository: ServedRepository, lock: Lock): Promise<void> {
  if (repository.obstacle && listedProject(lock.settings, lock.project)) throw repository.obstacle;
  await catchUp(repository, lock);
}
