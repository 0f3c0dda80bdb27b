import type { Lock } from '../../broker/landing/lock.js';
import { updateCandidate } from '../../broker/tasks/candidates.js';
import { unpinnedCandidates } from '../../broker/tasks/rounds.js';
import type { Repository } from '../repository/repository.js';

/** Writes the ref of each recorded candidate that lacks one. The record comes first, since it gives out the id. */
export async function pinCandidates(lock: Lock, repository: Repository): Promise<void> {
  for (const { id, commit } of unpinnedCandidates(lock.broker, lock.project)) {
    await repository.pinCandidate(lock, id, commit);
    updateCandidate(lock.broker, id, { pinned: 1 });
  }
}

/** Finishes a submit that a kill or a failure stopped between the record and the ref. */
export async function pinLeftovers(repository: Repository): Promise<void> {
  if (unpinnedCandidates(repository.broker, repository.project).length === 0) return;
  await repository.withLock((lock) => pinCandidates(lock, repository));
}
