import type { GateRunView } from '../../protocol/views.js';
import type { GateRun } from '../gates/gate-runs.js';

export function gateRunView(run: GateRun): GateRunView {
  const { id, project, branch, purpose, candidate, commit, state, steps, failedStep, logTail, startedAt, endedAt } =
    run;
  return {
    run: id,
    project,
    branch,
    purpose,
    job: run.job,
    candidate,
    commit,
    state,
    steps,
    failedStep,
    failureLines: run.failureLines ?? null,
    logTail,
    startedAt,
    endedAt,
  };
}
