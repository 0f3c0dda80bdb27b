import { keepAsOwnRuns } from '../../broker/gates/candidate-runs.js';
import { hasFailed } from '../../broker/gates/gate-history.js';
import type { GateRun } from '../../broker/gates/gate-runs.js';
import { excuse, failAlike, noteRedTip, tipIsSuspect } from '../../broker/gates/red-tip.js';
import type { Branch } from '../../broker/landing/branches.js';
import { type Landing, queueOf } from '../../broker/landing/landings.js';
import { tipOf } from '../../broker/landing/protected-branches.js';
import { refuseLanding } from '../../broker/landing/refuse-landing.js';
import { projectFor } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { gateDigest } from '../../gate/definition.js';
import { inputTree } from '../../git/input-tree.js';
import { treeOf } from '../../git/refs.js';
import { failedPart } from '../../protocol/failed-part.js';
import type { CommitId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { gateResultOf, type PlannedGateRun } from '../landing/clearance.js';
import { staysQueued } from '../landing/under-lock.js';
import type { Repository } from '../repository/repository.js';
import type { Link } from './chain.js';

/** The gate run that shows whether the tip, by itself, fails the steps of a failed run. */
export async function planTipCheck(gitDir: string, failed: GateRun, tip: CommitId): Promise<PlannedGateRun> {
  const { project, branch, job, inputs, digest, stepNames } = failed;
  const whole = await treeOf(gitDir, tip);
  const subject = {
    candidate: null,
    base: tip,
    commit: tip,
    tree: inputs ? (await inputTree(gitDir, whole, inputs)).id : whole,
  };
  return { project, branch, job, inputs, digest, stepNames, ...subject, purpose: 'tip', reviewed: true };
}

function gateRefusal(broker: Broker, { candidate }: Landing, run: GateRun, tipRun: GateRun | undefined): Refusal {
  const { id: gateRun, job, failedStep: step, failureLines, logTail } = run;
  const fields = { gateRun, ...(job !== null && { job }), step, failureLines, logTail };
  const lost = [run, job === null ? undefined : tipRun].find((each) => each?.state === 'unavailable');
  if (lost) return new Refusal('gate-unavailable', `The gate could not be run: ${lost.logTail}`, fields);
  const [code, how] =
    run.state === 'timeout' ? (['gate-timeout', 'ran out of time'] as const) : (['gate-failed', 'failed'] as const);
  if (tipRun && hasFailed(tipRun) && failAlike(tipRun, run)) {
    if (job !== null) noteRedTip(broker, tipRun);
    const { message, next } = excuse(broker, run, candidate, tipRun);
    return new Refusal(code, message, { ...fields, next, tipRed: true });
  }
  const next = `Read the log with landgate gate log ${gateRun}, mend the change and submit again.`;
  return new Refusal(code, `Step ${failedPart(run)} ${how} on ${candidate}.`, { ...fields, next });
}

/**
 * Refuses a link for its failed run, where nothing ahead of it is part of what that run saw. The tip itself is tested
 * first if it is suspect, or if the run is of a job that is not known to pass there. Until that has an answer, this
 * returns the gate run to run and blames nobody.
 */
export async function blame(
  repository: Repository,
  branch: Branch,
  { landing }: Link,
  run: GateRun,
): Promise<PlannedGateRun | undefined> {
  const { broker, gitDir } = repository;
  let tipRun: GateRun | undefined;
  const isSuspect = tipIsSuspect(broker, branch, landing, run.job);
  if (hasFailed(run) && (isSuspect || run.job !== null)) {
    const planned = await planTipCheck(gitDir, run, tipOf(branch));
    const gateResult = gateResultOf(broker, planned, landing.queuedSeq, isSuspect ? landing.queuedSeq : 0);
    if (gateResult.state === 'untested' || gateResult.state === 'running') return planned;
    tipRun = gateResult.run;
  }
  await repository.withLock(async (lock) => {
    const queued = queueOf(broker, branch.project, branch.branch).map(({ task }) => task);
    if (!(await staysQueued(repository, lock, landing, queued))) return;
    broker.atomically(() => {
      keepAsOwnRuns(broker, landing.candidate, gateDigest(projectFor(broker, branch.project, branch.branch).gate), [
        run,
      ]);
      refuseLanding(lock, landing.id, gateRefusal(broker, landing, run, tipRun));
    });
  });
  return undefined;
}
