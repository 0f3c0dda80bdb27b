import { type GateRun, hasFailed } from '../../broker/gates/gate-runs.js';
import { excuse, tipIsSuspect } from '../../broker/gates/red-tip.js';
import type { Branch } from '../../broker/landing/branches.js';
import type { Landing } from '../../broker/landing/landings.js';
import { refuseLanding } from '../../broker/landing/refuse-landing.js';
import type { Broker } from '../../broker/store/broker.js';
import { updateCandidate } from '../../broker/tasks/candidates.js';
import { treeOf } from '../../git/refs.js';
import type { CommitId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { gateResultOf, type PlannedGateRun } from '../landing/clearance.js';
import { staysQueued } from '../landing/under-lock.js';
import type { Repository } from '../repository/repository.js';
import type { Link } from './chain.js';

/** The gate run that shows whether the tip, by itself, fails the steps of a failed run. */
export async function planTipCheck(gitDir: string, failed: GateRun, tip: CommitId): Promise<PlannedGateRun> {
  const { project, branch, digest, stepNames } = failed;
  const subject = { candidate: null, base: tip, commit: tip, tree: await treeOf(gitDir, tip) };
  return { project, branch, digest, stepNames, ...subject, purpose: 'tip', reviewed: true };
}

function gateRefusal(broker: Broker, { candidate }: Landing, run: GateRun, tipRun: GateRun | undefined): Refusal {
  const { id: gateRun, failedStep: step, failureLines, logTail } = run;
  const fields = { gateRun, step, failureLines, logTail };
  if (run.state === 'unavailable')
    return new Refusal('gate-unavailable', `The gate could not be run: ${logTail}`, fields);
  const [code, how] =
    run.state === 'timeout' ? (['gate-timeout', 'ran out of time'] as const) : (['gate-failed', 'failed'] as const);
  if (tipRun && hasFailed(tipRun) && tipRun.failedStep === step) {
    const { message, next } = excuse(broker, run, candidate, tipRun);
    return new Refusal(code, message, { ...fields, next, tipRed: true });
  }
  const next = `Read the log with landgate gate log ${gateRun}, mend the change and submit again.`;
  return new Refusal(code, `Step ${step} ${how} on ${candidate}.`, { ...fields, next });
}

/**
 * Refuses the head of the chain for its failed run. Where the tip is suspect, the tip itself is tested first: until
 * that has an answer, this returns the gate run to run and blames nobody.
 */
export async function blame(
  repository: Repository,
  branch: Branch,
  { landing, parent: tip }: Link,
  run: GateRun,
): Promise<PlannedGateRun | undefined> {
  const { broker, gitDir } = repository;
  let tipRun: GateRun | undefined;
  if (hasFailed(run) && tipIsSuspect(broker, branch, landing)) {
    const planned = await planTipCheck(gitDir, run, tip);
    const gateResult = gateResultOf(broker, planned, landing.queuedSeq, landing.queuedSeq);
    if (gateResult.state === 'untested' || gateResult.state === 'running') return planned;
    tipRun = gateResult.run;
  }
  await repository.withLock(async (lock) => {
    if (!(await staysQueued(repository, lock, landing, []))) return;
    broker.atomically(() => {
      updateCandidate(broker, landing.candidate, { gateRun: run.id });
      refuseLanding(lock, landing.id, gateRefusal(broker, landing, run, tipRun));
    });
  });
  return undefined;
}
