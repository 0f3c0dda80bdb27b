import { MERGE } from '../../protocol/actions.js';
import type { CandidateId, TaskId } from '../../protocol/ids.js';
import type { Broker } from '../store/broker.js';
import type { Decision } from './decisions.js';

export function decisionsOn(broker: Broker, task: TaskId): Decision[] {
  return broker.all('SELECT * FROM decisions WHERE task = ? ORDER BY seq', task);
}

export function isLive({ state }: Decision): boolean {
  return state === 'open' || state === 'approved';
}

export function latestMergeDecision(broker: Broker, task: TaskId, candidate: CandidateId | null): Decision | undefined {
  return decisionsOn(broker, task).findLast(
    (decision) => decision.action === MERGE && decision.candidate === candidate,
  );
}

export function holdsLanding(broker: Broker, instance: string): boolean {
  const sql = "SELECT 1 FROM decisions WHERE state = 'approved' AND raisedBy = ? AND action = ?";
  return !!broker.one(sql, instance, MERGE);
}
