import type { CandidateId, TaskId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Broker } from '../store/broker.js';
import { type Candidate, candidateById, latestRound } from './candidates.js';
import { type Task, taskById } from './tasks.js';

/** The candidate, or the latest round of the task. */
export function roundNamed(broker: Broker, id: TaskId | CandidateId): Candidate {
  return id.includes('/') ? candidateById(broker, id as CandidateId) : latestRound(broker, taskById(broker, id));
}

export function requireLatest(task: Task, candidate: CandidateId): void {
  if (task.candidate === candidate) return;
  throw new Refusal('candidate-changed', `${candidate} is not the latest round: ${task.id} is at ${task.candidate}.`, {
    next: `Read it: landgate review diff ${task.candidate}`,
    candidate: task.candidate,
  });
}

export function roundsOf(broker: Broker, task: Task): Candidate[] {
  return broker.all('SELECT * FROM candidates WHERE task = ? ORDER BY round', task.id);
}

export function unpinnedCandidates(broker: Broker, project: string): Candidate[] {
  const sql =
    'SELECT candidates.* FROM candidates CROSS JOIN tasks ON tasks.id = task WHERE NOT pinned AND project = ?';
  return broker.all(sql, project);
}
