import { type CandidateId, type CommitId, type GateRunId, SERVICE, type TreeId } from '../../protocol/ids.js';
import { notFound } from '../../protocol/refusal.js';
import type { GateRunView } from '../../protocol/views.js';
import { type Broker, type Flag, now } from '../store/broker.js';
import { appendEvent, type EventBody } from '../store/trail.js';
import { updateCandidate } from '../tasks/candidates.js';
import { noteTipResult, tellEarlyFailure } from './red-tip.js';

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
  tree: TreeId;
  /** Of the gate's definition. */
  digest: string;
  stepNames: string[];
}

type Ending = Pick<GateRunView, 'state' | 'steps' | 'failedStep' | 'logTail'>;

export interface GateRun extends GateRunSubject, Ending {
  seq: number;
  id: GateRunId;
  startedAt: string | null;
  endedAt: string | null;
  endedSeq: number | null;
  /** It failed, and the tip under it fails the same step by itself. */
  tipRed: Flag;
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

/** The runs, newest first, that speak for this subject: same tree (or commit, without reuse), same gate, no step left out. */
export function gateRunsFor(broker: Broker, planned: GateRunSubject, reuse: boolean): GateRun[] {
  const sql = 'SELECT * FROM gate_runs WHERE project = ? AND branch = ? AND tree = ? AND digest = ? ORDER BY seq DESC';
  return broker
    .all<GateRun>(sql, planned.project, planned.branch, planned.tree, planned.digest)
    .filter(
      (run) =>
        (reuse || run.commit === planned.commit) && planned.stepNames.every((name) => run.stepNames.includes(name)),
    );
}

export function gateRunsIn(broker: Broker, project: string, state: GateRun['state'], limit = -1): GateRun[] {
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

export function insertGateRun(broker: Broker, actor: string, planned: GateRunSubject & { stacked?: boolean }): GateRun {
  const { project, branch, purpose, candidate, base, commit, tree, digest, stepNames } = planned;
  return broker.atomically(() => {
    const run = broker.insert<GateRun>('gate_runs', {
      project,
      branch,
      purpose,
      candidate,
      base,
      commit,
      tree,
      digest,
      stepNames,
    });
    // The result of a stack may be its base's doing, so it is not kept as the candidate's own.
    if (candidate && purpose !== 'landing' && !planned.stacked) updateCandidate(broker, candidate, { gateRun: run.id });
    if (purpose === 'try') runEvent(broker, 'asked', actor, run);
    return run;
  });
}

export function startGateRun(broker: Broker, run: GateRun): void {
  broker.update<GateRun>('gate_runs', run.id, { state: 'running', startedAt: now() });
  runEvent(broker, 'started', SERVICE, run);
}

export function endGateRun(broker: Broker, run: GateRun, { state, steps, failedStep, logTail }: Ending): void {
  broker.atomically(() => {
    const flaky = steps.filter((step) => step.state === 'flaky').map(({ name }) => name);
    const endedSeq = runEvent(broker, 'ended', SERVICE, run, { state, tree: run.tree, failedStep, flaky });
    const ending = { state, steps, failedStep, logTail, endedAt: now(), endedSeq };
    const ended = broker.update<GateRun>('gate_runs', run.id, ending);
    if (!ended.candidate) noteTipResult(broker, ended);
    else if (ended.purpose === 'early' && hasFailed(ended)) tellEarlyFailure(broker, ended, ended.candidate);
  });
}

export const CANCELLED: Ending = { state: 'cancelled', steps: [], failedStep: null, logTail: null };

/** No run outlives the service that started it. */
export function cancelLeftoverGateRuns(broker: Broker): void {
  const leftover = broker.all<GateRun>("SELECT * FROM gate_runs WHERE state IN ('waiting', 'running')");
  for (const run of leftover) endGateRun(broker, run, CANCELLED);
}
