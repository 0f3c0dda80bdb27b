import { type CandidateId, type CommitId, type GateRunId, SERVICE, type TreeId } from '../protocol/ids.js';
import { notFound } from '../protocol/refusal.js';
import type { GateRunView } from '../protocol/views.js';
import { advanceRefusedTasks } from './advance-task.js';
import { branchEvent, branchOf, saveBranch } from './branches.js';
import { type Broker, now } from './broker.js';
import { candidateById, updateCandidate } from './candidates.js';
import { notify } from './messages.js';
import { appendEvent, type EventBody } from './trail.js';

/** What a run tests. */
export interface Trial {
  project: string;
  branch: string;
  purpose: GateRunView['purpose'];
  /** The last candidate in the commit; null for the tip itself. */
  candidate: CandidateId | null;
  commit: CommitId;
  tree: TreeId;
  /** Of the gate's definition. */
  digest: string;
  stepNames: string[];
}

type Ending = Pick<GateRunView, 'state' | 'steps' | 'failedStep' | 'logTail'>;

export interface GateRun extends Trial, Ending {
  seq: number;
  id: GateRunId;
  startedAt: string | null;
  endedAt: string | null;
  endedSeq: number | null;
}

export function gateRunById(broker: Broker, id: GateRunId): GateRun {
  return broker.one('SELECT * FROM gate_runs WHERE id = ?', id) ?? notFound('gate run', id);
}

export function gateRunView(run: GateRun): GateRunView {
  const { id, project, branch, purpose, candidate, commit, state, steps, failedStep, logTail, startedAt, endedAt } =
    run;
  return {
    run: id,
    project,
    branch,
    purpose,
    candidate,
    commit,
    state,
    steps,
    failedStep,
    logTail,
    startedAt,
    endedAt,
  };
}

export function hasFailed({ state }: Pick<GateRun, 'state'>): boolean {
  return state === 'red' || state === 'timeout';
}

/** The runs, newest first, that speak for this trial: same tree (or commit, without reuse), same gate, no step left out. */
export function runsFor(broker: Broker, trial: Trial, reuse: boolean): GateRun[] {
  const sql = 'SELECT * FROM gate_runs WHERE project = ? AND branch = ? AND tree = ? AND digest = ? ORDER BY seq DESC';
  return broker
    .all<GateRun>(sql, trial.project, trial.branch, trial.tree, trial.digest)
    .filter(
      (run) => (reuse || run.commit === trial.commit) && trial.stepNames.every((name) => run.stepNames.includes(name)),
    );
}

export function runsIn(broker: Broker, project: string, state: GateRun['state'], limit = -1): GateRun[] {
  return broker.all(
    'SELECT * FROM gate_runs WHERE project = ? AND state = ? ORDER BY seq DESC LIMIT ?',
    project,
    state,
    limit,
  );
}

function runEvent(broker: Broker, kind: string, actor: string, run: GateRun, body: EventBody = {}): number {
  const { id, project, branch, purpose, candidate, commit } = run;
  return appendEvent(broker, `gate.${kind}`, actor, id, { project, branch, purpose, candidate, commit, ...body });
}

export function insertRun(broker: Broker, actor: string, trial: Trial): GateRun {
  const { project, branch, purpose, candidate, commit, tree, digest, stepNames } = trial;
  return broker.atomically(() => {
    const run = broker.insert<GateRun>('gate_runs', {
      project,
      branch,
      purpose,
      candidate,
      commit,
      tree,
      digest,
      stepNames,
    });
    if (candidate && purpose !== 'landing') updateCandidate(broker, candidate, { gateRun: run.id });
    if (purpose === 'try') runEvent(broker, 'asked', actor, run);
    return run;
  });
}

export function startRun(broker: Broker, run: GateRun): void {
  broker.update<GateRun>('gate_runs', run.id, { state: 'running', startedAt: now() });
  runEvent(broker, 'started', SERVICE, run);
}

/** A run on the tip itself says whether the tip is red. A green one clears it only if it ran what had failed. */
function noteTipResult(broker: Broker, run: GateRun): void {
  const branch = branchOf(broker, run.project, run.branch);
  if (branch.tip !== run.commit || !(hasFailed(run) || run.state === 'green') || !!branch.redTip === hasFailed(run))
    return;
  saveBranch(broker, { ...branch, redTip: hasFailed(run) ? 1 : 0 });
  branchEvent(broker, hasFailed(run) ? 'red' : 'green', SERVICE, branch, { run: run.id, step: run.failedStep });
  advanceRefusedTasks(broker, run.project);
}

function tellEarlyFailure(broker: Broker, { id, candidate, failedStep }: GateRun): void {
  if (!candidate) return;
  const { task, submittedBy } = candidateById(broker, candidate);
  const body = `The early gate run ${id} of ${candidate} failed at ${failedStep}. Read it with read_gate_log.`;
  notify(broker, [submittedBy], 'RESULT', body, { task, candidate, code: 'gate-failed' });
}

export function endRun(broker: Broker, run: GateRun, { state, steps, failedStep, logTail }: Ending): void {
  broker.atomically(() => {
    const flaky = steps.filter((step) => step.state === 'flaky').map(({ name }) => name);
    const endedSeq = runEvent(broker, 'ended', SERVICE, run, { state, tree: run.tree, failedStep, flaky });
    const ending = { state, steps, failedStep, logTail, endedAt: now(), endedSeq };
    const ended = broker.update<GateRun>('gate_runs', run.id, ending);
    if (!ended.candidate) noteTipResult(broker, ended);
    if (ended.purpose === 'early' && hasFailed(ended)) tellEarlyFailure(broker, ended);
  });
}

export const CANCELLED: Ending = { state: 'cancelled', steps: [], failedStep: null, logTail: null };

/** No run outlives the service that started it. */
export function cancelLeftoverRuns(broker: Broker): void {
  const leftover = broker.all<GateRun>("SELECT * FROM gate_runs WHERE state IN ('waiting', 'running')");
  for (const run of leftover) endRun(broker, run, CANCELLED);
}
