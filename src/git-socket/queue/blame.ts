import type { Branch } from '../../broker/branches.js';
import { updateCandidate } from '../../broker/candidates.js';
import { type GateRun, hasFailed } from '../../broker/gate-runs.js';
import { othersFailedSince, refuseLanding } from '../../broker/landings.js';
import { projectNamed } from '../../broker/projects.js';
import { treeOf } from '../../git/refs.js';
import { Refusal } from '../../protocol/refusal.js';
import { checkAgain } from '../land-work.js';
import type { Repository } from '../repository.js';
import type { Link } from './chain.js';
import { findingOf, type PlannedTrial, planTrial } from './trials.js';

function gateRefusal({ landing }: Link, run: GateRun, tipRun: GateRun | undefined): Refusal {
  const { id: gateRun, failedStep: step, logTail } = run;
  const fields = { gateRun, step, logTail };
  if (run.state === 'unavailable')
    return new Refusal('gate-unavailable', `The gate could not be run: ${logTail}`, fields);
  const [code, how] =
    run.state === 'timeout' ? (['gate-timeout', 'ran out of time'] as const) : (['gate-failed', 'failed'] as const);
  if (tipRun && hasFailed(tipRun)) {
    const message = `Step ${step} ${how}, but the tip of ${landing.branch} fails by itself (${tipRun.id}), so ${landing.candidate} is not to blame.`;
    const next = 'Land a fix for the tip. The lander is asked again when the tip is mended.';
    return new Refusal(code, message, { ...fields, next, tipRed: true });
  }
  const next = `Read the log with landgate gate log ${gateRun}, mend the change and submit again.`;
  return new Refusal(code, `Step ${step} ${how} on ${landing.candidate}.`, { ...fields, next });
}

/**
 * Refuses the head of the chain for its failed run. Where another task has also failed on this tip, the tip itself is
 * tested first: until that has an answer, this returns the trial to run and blames nobody.
 */
export async function blame(
  repository: Repository,
  branch: Branch,
  link: Link,
  run: GateRun,
): Promise<PlannedTrial | undefined> {
  const { broker, gitDir } = repository;
  const { landing, parent: tip } = link;
  let tipRun: GateRun | undefined;
  if (hasFailed(run) && (branch.redTip || othersFailedSince(broker, landing, branch.movedSeq))) {
    const subject = { branch: branch.branch, candidate: null, base: tip, commit: tip, tree: await treeOf(gitDir, tip) };
    const trial = planTrial(
      projectNamed(broker, branch.project),
      { ...subject, purpose: 'tip', reviewed: true },
      link.paths,
    );
    const finding = findingOf(broker, trial, landing.queuedSeq, landing.queuedSeq);
    if (finding.state === 'untested' || finding.state === 'running') return trial;
    tipRun = finding.run;
  }
  await repository.withLock(async (held) => {
    if (!(await checkAgain(repository, held, landing, []))) return;
    updateCandidate(broker, landing.candidate, { gateRun: run.id });
    refuseLanding(held, landing.id, gateRefusal(link, run, tipRun));
  });
  return undefined;
}
