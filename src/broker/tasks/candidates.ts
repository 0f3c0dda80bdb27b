import type { CandidateId, CommitId, GateRunId, TaskId } from '../../protocol/ids.js';
import type { CombinedFile, Join } from '../../protocol/merges.js';
import type { RefusalCode } from '../../protocol/refusal-codes.js';
import { notFound, Refusal, type RefusalBody } from '../../protocol/refusal.js';
import type { Lock } from '../landing/lock.js';
import type { Broker, Flag } from '../store/broker.js';
import type { Task } from './tasks.js';

export interface Candidate {
  id: CandidateId;
  task: TaskId;
  round: number;
  base: CommitId;
  commit: CommitId;
  stackedOn: CandidateId | null;
  joins: Join[];
  combined: CombinedFile[];
  /** The branch's epoch at submit. While it lasts, a base that was in the branch's history still is. */
  epoch: number;
  submittedBy: string;
  at: string;
  pinned: Flag;
  gateRun: GateRunId | null;
  askedLander: string | null;
  /** Someone has asked for another try since the last thing that stopped it. */
  retryAsked: Flag;
  refusal: RefusalBody | null;
  /** What was found, before any landing, to keep it from landing as it is. */
  obstacleCode: RefusalCode | null;
  obstacle: string | null;
  /** Why it has had no early gate run. */
  earlyRunWaits: string | null;
}

export function candidateById(broker: Broker, id: CandidateId): Candidate {
  return broker.one('SELECT * FROM candidates WHERE id = ?', id) ?? notFound('candidate', id);
}

export function latestRound(broker: Broker, task: Task): Candidate {
  if (task.candidate) return candidateById(broker, task.candidate);
  throw new Refusal('not-found', `Nothing has been submitted for ${task.id}.`, {
    next: `Its assignee runs: landgate submit --task ${task.id}`,
  });
}

export function updateCandidate(broker: Broker, id: CandidateId, fields: Partial<Candidate>): Candidate {
  return broker.update<Candidate>('candidates', id, fields);
}

export function pathsOf(broker: Broker, candidate: CandidateId): string[] {
  return broker.column('SELECT path FROM candidate_paths WHERE candidate = ?', candidate);
}

/** A merge can carry an edit into a file that the tip has moved, so the paths only grow. Returns whether they did. */
export function addPaths({ broker }: Lock, candidate: CandidateId, paths: string[]): boolean {
  return broker.run('INSERT OR IGNORE INTO candidate_paths SELECT ?, value FROM json_each(?)', candidate, paths) > 0;
}
