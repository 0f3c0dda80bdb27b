import { lapsedMerges, voidLapsedMerges } from '../../broker/authority/lapse-approvals.js';
import type { Repository } from '../repository/repository.js';

/** Ends the project's merge decisions whose approver was revoked. It takes the lock only if there are any. */
export async function voidLapsed(repository: Repository): Promise<void> {
  if (lapsedMerges(repository.broker, repository.project).length > 0) await repository.withLock(voidLapsedMerges);
}
