import type { CandidateId, CommitId, GateRunId, TreeId } from '../../protocol/ids.js';
import type { GateRunView } from '../../protocol/views.js';
import type { Broker, Flag } from '../store/broker.js';
import { outlivedQuarantine } from './lapsed-greens.js';

/** What a run tests. */
export interface GateRunSubject {
  project: string;
  branch: string;
  purpose: GateRunView['purpose'];
  /** The last candidate in the commit; null for the tip itself. */
  candidate: CandidateId | null;
  /** The tip that the commit is built on. */
  base: CommitId;
  commit: CommitId;
  /** Null for the plain steps. */
  job: string | null;
  inputs: string[] | null;
  /** What the run sees: the commit's tree, which for a job is cut down to its inputs. */
  tree: TreeId;
  /** Of the definition of the job or the plain steps, with the gate-wide settings. */
  digest: string;
  stepNames: string[];
}

export type GateRunEnding = Pick<GateRunView, 'state' | 'steps' | 'failedStep' | 'logTail'> &
  Partial<Pick<GateRunView, 'failureLines'>>;

export interface GateRun extends GateRunSubject, GateRunEnding {
  seq: number;
  id: GateRunId;
  startedAt: string | null;
  endedAt: string | null;
  endedSeq: number | null;
  /** It failed, and the tip under it fails the same step by itself. */
  tipRed: Flag;
}

/** The runs, newest first, that speak for this subject: same tree, same definition, no step left out. */
export function gateRunsFor(broker: Broker, planned: GateRunSubject): GateRun[] {
  const sql = 'SELECT * FROM gate_runs WHERE project = ? AND branch = ? AND tree = ? AND digest = ? ORDER BY seq DESC';
  return broker
    .all<GateRun>(sql, planned.project, planned.branch, planned.tree, planned.digest)
    .filter((run) => run.state !== 'green' || !outlivedQuarantine(broker, run.id))
    .filter((run) => planned.stepNames.every((name) => run.stepNames.includes(name)));
}
