import type { CommitId, GateRunId, TaskId } from '../protocol/ids.js';
import type { GateSettings, GateStep } from '../protocol/settings/gate-settings.js';
import type { StepQuarantine, StepReport } from '../protocol/test-results.js';
import type { StepResult } from '../protocol/views.js';

/** One run of the gate on one commit. */
export interface GateJob {
  run: GateRunId;
  project: string;
  branch: string;
  gitDir: string;
  /** The tip that `commit` is built on. */
  base: CommitId;
  commit: CommitId;
  /** The last task in the commit; null for a run on the tip itself. */
  task: TaskId | null;
  /** From 0. No two of a project's live runs share one. */
  slot: number;
  /** For a run of one of the gate's jobs, `steps` here are that job's, and the other jobs are left out. */
  gate: GateSettings;
  /** None for the plain steps, which see the whole commit. A job sees only what `inputTree` keeps of it. */
  job?: {
    name: string;
    inputs: string[];
    /** The tree that its result is recorded for. A runner that cuts out another one runs nothing. */
    tree?: string;
  };
  /** The host's files that hold a secret of the project's other jobs, which the sandbox hides as it does this one's. */
  otherSecretFiles?: string[];
  /** The project's Git LFS store. */
  lfsUrl?: string;
  /** The steps that the changed paths call for. */
  steps: GateStep[];
  /** Whether someone has approved all the code in the commit. Only such a run gets secrets. */
  reviewed: boolean;
  /** Whether what the run leaves in its caches is kept for other runs, if it passes. */
  keepsCaches: boolean;
  /** The tests whose failure alone fails no step. The service adds them, wherever the run is made. */
  quarantined?: StepQuarantine[];
}

export interface GateOutcome {
  state: 'green' | 'red' | 'timeout' | 'unavailable' | 'cancelled';
  steps: StepResult[];
  failedStep: string | null;
  /** The end of the log, or why the gate could not be run; null when green. */
  logTail: string | null;
  /** What in the log says most about a failed step. The service adds it, wherever the run was made. */
  failureLines?: string | null;
  /** Of each step that has a `junit` report and ran to its end. */
  reports?: StepReport[];
  /** Those without which a step would have failed. The service works them out from the reports. */
  quarantines?: number[];
}

/** Never rejects, and resolves only when no process of the run is left. Aborting the signal cancels the run. */
export type GateRunner = (job: GateJob, signal: AbortSignal) => Promise<GateOutcome>;
