import { branchOf, tipOf } from '../../broker/branches.js';
import type { Broker } from '../../broker/broker.js';
import type { Candidate } from '../../broker/candidates.js';
import { pathsOf } from '../../broker/candidates.js';
import { latestMergeDecision } from '../../broker/decisions.js';
import { type Project, projectNamed } from '../../broker/projects.js';
import type { Task } from '../../broker/tasks.js';
import { wayOfLanding } from '../../broker/upstream-commits.js';
import { reviewStatus } from '../../broker/verdicts.js';
import { needsSecret } from '../../gate/definition.js';
import { touches } from '../../protocol/globs.js';
import { Refusal } from '../../protocol/refusal.js';
import { runsOutside } from '../../protocol/runner-settings.js';
import { buildLandingCommit } from '../landing-commit.js';
import type { Repository } from '../repository.js';
import { type PlannedTrial, planTrial } from './trials.js';

/** Whether someone who is not an author has accepted the code, as far as the project's rules ask. */
export function isReviewed(broker: Broker, task: Task, { id }: Candidate): boolean {
  const { met, approvals } = reviewStatus(broker, task, id);
  const decision = latestMergeDecision(broker, task.id, id);
  const decided = decision?.state === 'approved';
  const personAgreed =
    (decided && decision.resolvedByPerson === 1) ||
    approvals.some(({ instance }) => broker.business.instances.get(instance)?.person);
  const needsPerson = touches(pathsOf(broker, id), projectNamed(broker, task.project).peoplePaths);
  return met && (needsPerson ? personAgreed : decided || approvals.length > 0);
}

export function lacksSecrets({ gate }: Project, { reviewed, stepNames }: PlannedTrial): boolean {
  return (
    !reviewed &&
    needsSecret(
      gate,
      gate.steps.filter(({ name }) => stepNames.includes(name)),
    )
  );
}

/** An outside CI takes its workflow from the commit, and a rewritten one could read the token that declares runs green. */
export function mayRewriteOutsideGate(broker: Broker, { gate, peoplePaths }: Project, trial: PlannedTrial): boolean {
  return (
    runsOutside(gate) && !trial.reviewed && !!trial.candidate && touches(pathsOf(broker, trial.candidate), peoplePaths)
  );
}

/** The trial of one candidate alone on its branch's tip. */
export async function candidateTrial(
  { broker, gitDir }: Repository,
  task: Task,
  candidate: Candidate,
  purpose: 'early' | 'try',
): Promise<PlannedTrial | Refusal> {
  const { title, into } = task;
  const tip = tipOf(branchOf(broker, task.project, into));
  const built = await buildLandingCommit(gitDir, { candidate, title, into, ...wayOfLanding(broker, task) }, tip);
  if (built instanceof Refusal) return built;
  const { commit, tree, paths } = built;
  const subject = { branch: into, purpose, candidate: candidate.id, base: tip, commit, tree };
  return planTrial(
    projectNamed(broker, task.project),
    { ...subject, reviewed: isReviewed(broker, task, candidate) },
    paths,
  );
}
