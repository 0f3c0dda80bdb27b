import type { EventBody, EventIn, OwnFields } from '../../protocol/events/events.js';
import { SERVICE } from '../../protocol/ids.js';
import type { StepReport } from '../../protocol/test-results.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { updateCandidate } from '../tasks/candidates.js';
import { relyOn } from '../tests/quarantines-for-runs.js';
import { recordTests } from '../tests/record-tests.js';
import { type GateRun, type GateRunEnding, type GateRunSubject, hasFailed } from './gate-runs.js';
import { noteTipResult, tellEarlyFailure } from './red-tip.js';

function runEvent<Name extends EventIn<'gate'>>(
  broker: Broker,
  kind: Name,
  actor: string,
  run: GateRun,
  body: OwnFields<Name, 'project' | 'branch' | 'purpose' | 'candidate' | 'commit'>,
): number {
  const { id, project, branch, purpose, candidate, commit } = run;
  return appendEvent(broker, kind, actor, id, {
    project,
    branch,
    purpose,
    candidate,
    commit,
    ...body,
  } as EventBody<Name>);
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
    if (purpose === 'try') runEvent(broker, 'gate.asked', actor, run, {});
    return run;
  });
}

export function startGateRun(broker: Broker, run: GateRun): void {
  broker.update<GateRun>('gate_runs', run.id, { state: 'running', startedAt: now() });
  runEvent(broker, 'gate.started', SERVICE, run, {});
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
    const endedSeq = runEvent(broker, 'gate.ended', SERVICE, run, { state, tree: run.tree, failedStep, flaky });
    const ending = { state, steps, failedStep, failureLines, logTail, endedAt: now(), endedSeq };
    const ended = broker.update<GateRun>('gate_runs', run.id, ending);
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
