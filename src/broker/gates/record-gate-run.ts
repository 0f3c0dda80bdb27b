import type { EventBody, EventIn, OwnFields } from '../../protocol/events/events.js';
import { SERVICE } from '../../protocol/ids.js';
import type { StepReport } from '../../protocol/test-results.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { relyOn } from '../tests/quarantines-for-runs.js';
import { recordTests } from '../tests/record-tests.js';
import { followRun } from './candidate-runs.js';
import { hasFailed } from './gate-history.js';
import type { GateRun, GateRunEnding, GateRunSubject } from './gate-runs.js';
import { noteTipResult, tellEarlyFailure } from './red-tip.js';

function runEvent<Name extends EventIn<'gate'>>(
  broker: Broker,
  kind: Name,
  actor: string,
  run: GateRun,
  body: OwnFields<Name, 'project' | 'branch' | 'purpose' | 'candidate' | 'commit' | 'job'>,
): number {
  const { id, project, branch, purpose, candidate, commit, job } = run;
  return appendEvent(broker, kind, actor, id, {
    project,
    branch,
    purpose,
    candidate,
    commit,
    job: job ?? undefined,
    ...body,
  } as EventBody<Name>);
}

export function insertGateRun(broker: Broker, actor: string, planned: GateRunSubject): GateRun {
  const { project, branch, purpose, candidate, base, commit, job, inputs, tree, digest, stepNames } = planned;
  return broker.atomically(() => {
    const run = broker.insert<GateRun>('gate_runs', {
      project,
      branch,
      purpose,
      candidate,
      base,
      commit,
      job,
      inputs,
      tree,
      digest,
      stepNames,
    });
    if (purpose === 'try') runEvent(broker, 'gate.asked', actor, run, {});
    return run;
  });
}

export function startGateRun(broker: Broker, run: GateRun): void {
  broker.update<GateRun>('gate_runs', run.id, { state: 'running', startedAt: now() });
  runEvent(broker, 'gate.started', SERVICE, run, {});
  followRun(broker, run.id);
}

export function endGateRun(
  broker: Broker,
  run: GateRun,
  outcome: GateRunEnding & { reports?: StepReport[]; quarantines?: number[] },
): void {
  const { state, failedStep, failureLines, logTail, reports = [], quarantines = [] } = outcome;
  broker.atomically(() => {
    const steps = recordTests(broker, run, outcome.steps, reports);
    relyOn(broker, run, quarantines);
    const flaky = steps.filter((step) => step.state === 'flaky').map(({ name }) => name);
    const endedSeq = runEvent(broker, 'gate.ended', SERVICE, run, {
      state,
      tree: run.tree,
      inputs: run.inputs ?? undefined,
      failedStep,
      flaky,
    });
    const ending = { state, steps, failedStep, failureLines, logTail, endedAt: now(), endedSeq };
    const ended = broker.update<GateRun>('gate_runs', run.id, ending);
    followRun(broker, run.id);
    if (!ended.candidate) noteTipResult(broker, ended);
    else if (ended.purpose === 'early' && hasFailed(ended)) tellEarlyFailure(broker, ended, ended.candidate);
  });
}

export const CANCELLED: GateRunEnding = { state: 'cancelled', steps: [], failedStep: null, logTail: null };

/** No run outlives the service that started it. */
export function cancelLeftoverGateRuns(broker: Broker): void {
  const leftover = broker.all<GateRun>("SELECT * FROM gate_runs WHERE state IN ('waiting', 'running')");
  for (const run of leftover) endGateRun(broker, run, CANCELLED);
}
