import { voidLapsedDecision } from '../../broker/authority/lapse-approvals.js';
import type { Decision } from '../../broker/decisions/decisions.js';
import type { Lock } from '../../broker/landing/lock.js';
import type { Broker } from '../../broker/store/broker.js';
import { advanceTask } from '../../broker/tasks/advance-task.js';
import { updateCandidate } from '../../broker/tasks/candidates.js';
import type { Repository } from '../repository/repository.js';

function lapsedMerges(broker: Broker, project: string): Decision[] {
  const sql = `SELECT decisions.* FROM decisions CROSS JOIN tasks ON tasks.id = task
    WHERE decisions.state = 'approved' AND lapsed AND decisions.candidate NOT NULL AND tasks.project = ?`;
  return broker.all(sql, project);
}

/** The lander is then asked to raise each of them again. */
function voidLapsedMerges({ broker, project }: Lock): void {
  broker.atomically(() => {
    for (const decision of lapsedMerges(broker, project)) {
      voidLapsedDecision(broker, decision);
      if (decision.candidate) updateCandidate(broker, decision.candidate, { askedLander: null });
      if (decision.task) advanceTask(broker, decision.task);
    }
  });
}

/** Ends the project's merge decisions whose approver was revoked. It takes the lock only if there are any. */
export async function voidLapsed(repository: Repository): Promise<void> {
  if (lapsedMerges(repository.broker, repository.project).length > 0) await repository.withLock(voidLapsedMerges);
}
