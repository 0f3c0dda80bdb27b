import type { CandidateId } from '../../protocol/ids.js';
import type { RefusalCode } from '../../protocol/refusal-codes.js';
import { notify } from '../messages/messages.js';
import { tellApprovers } from '../reviews/tell-approvers.js';
import type { Broker } from '../store/broker.js';
import { candidateById, updateCandidate } from './candidates.js';
import { authorsOf, taskById } from './tasks.js';

/** Why a landing of the round would be refused. */
export interface Foreseen {
  code: RefusalCode;
  message: string;
}

/** Keeps what stands in the round's way, or that nothing does, for the task to show. It refuses no landing. */
export function noteObstacle(broker: Broker, id: CandidateId, found: Foreseen | undefined): void {
  const { task, obstacle } = candidateById(broker, id);
  if (obstacle === (found?.message ?? null)) return;
  updateCandidate(broker, id, { obstacleCode: found?.code ?? null, obstacle: found?.message ?? null });
  broker.changes.announce([task]);
}

/** For an obstacle that came after the submit, and of which the authors therefore know nothing. They hear of it once. */
export function reportObstacle(broker: Broker, id: CandidateId, found: Foreseen): void {
  const { task, obstacleCode, refusal } = candidateById(broker, id);
  broker.atomically(() => {
    noteObstacle(broker, id, found);
    if (obstacleCode === found.code || refusal?.code === found.code) return;
    const body = `${found.message}\nSee what to do: landgate task show ${task}`;
    notify(broker, authorsOf(broker, taskById(broker, task)), 'RESULT', body, {
      task,
      candidate: id,
      code: found.code,
    });
    if (found.code === 'merge-conflict') tellApprovers(broker, id, found);
  });
}
