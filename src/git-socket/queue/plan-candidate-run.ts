import { latestMergeDecision } from '../../broker/decisions/live-decisions.js';
import { wayOfLanding } from '../../broker/forge/upstream-commits.js';
import { branchOf } from '../../broker/landing/branches.js';
import { tipOf } from '../../broker/landing/protected-branches.js';
import { reviewStatus } from '../../broker/reviews/verdicts.js';
import { ruleAwaiting } from '../../broker/rules/rule-outlook.js';
import { type Project, projectFor, projectNamed } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { type Candidate, pathsOf } from '../../broker/tasks/candidates.js';
import type { Task } from '../../broker/tasks/tasks.js';
import { jobNamed, needsSecret } from '../../gate/definition.js';
import { touches } from '../../protocol/globs.js';
import type { CommitId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { runsOutside } from '../../protocol/settings/runner-settings.js';
import { planJobRuns, type PlannedGateRun, planPlainRun } from '../landing/clearance.js';
import type { LandingCommit } from '../landing/landing-commit.js';
import type { Pins } from '../repository/pins.js';
import type { Repository } from '../repository/repository.js';
import { buildPinned } from './build-pinned.js';

export interface Round {
  task: Task;
  candidate: Candidate;
}

/** Whether someone who is not an author has accepted the code, as far as the project's rules ask, or a rule trusts it. */
export function isReviewed(broker: Broker, task: Task, { id }: Candidate): boolean {
  const { met, approvals } = reviewStatus(broker, task, id);
  const decision = latestMergeDecision(broker, task.id, id);
  const decided = decision?.state === 'approved';
  const personAgreed =
    (decided && decision.resolvedByPerson === 1) ||
    approvals.some(({ instance }) => broker.business.instances.get(instance)?.person);
  const needsPerson = touches(pathsOf(broker, id), projectNamed(broker, task.project).peoplePaths);
  if (ruleAwaiting(broker, task)?.secrets) return true;
  return met && (needsPerson ? personAgreed : decided || approvals.length > 0);
}

export function lacksSecrets({ gate }: Project, planned: PlannedGateRun[]): boolean {
  return planned.some(({ reviewed, job, stepNames }) => {
    const steps = (jobNamed(gate, job) ?? gate).steps.filter(({ name }) => stepNames.includes(name));
    return !reviewed && needsSecret(gate, steps);
  });
}

/** The gate runs that a change calls for, or with no change all of them. If that is none, it is one with no steps. */
export async function planGateRuns(
  ...[gitDir, project, subject, change]: Parameters<typeof planJobRuns>
): Promise<PlannedGateRun[]> {
  const plain = planPlainRun(project, subject, change?.paths);
  const jobs = await planJobRuns(gitDir, project, subject, change);
  return plain.stepNames.length === 0 && jobs.length > 0 ? jobs : [plain, ...jobs];
}

/** An outside CI takes its workflow from the commit, and a rewritten one could read the token that declares runs green. */
export function mayRewriteOutsideGate(
  broker: Broker,
  { gate, peoplePaths }: Project,
  { task, candidate }: Round,
): boolean {
  return (
    runsOutside(gate) && touches(pathsOf(broker, candidate.id), peoplePaths) && !isReviewed(broker, task, candidate)
  );
}

/** The gate runs of a candidate on its branch's tip, after the rounds `under` it, lowest first. */
export async function planCandidateRuns(
  { broker, gitDir, project }: Repository,
  pins: Pins,
  round: Round,
  purpose: 'early' | 'try' | 'flag',
  under: Round[] = [],
): Promise<PlannedGateRun[] | Refusal> {
  const { into } = round.task;
  const tip = tipOf(branchOf(broker, project, into));
  const build = ({ task, candidate }: Round, parent: CommitId): Promise<LandingCommit | Refusal> =>
    buildPinned(gitDir, pins, { candidate, title: task.title, into, ...wayOfLanding(broker, task) }, parent);

  const below: LandingCommit[] = [];
  for (const lower of under) {
    const built = await build(lower, below.at(-1)?.commit ?? tip);
    if (!(built instanceof Refusal)) below.push(built);
    else if (built.code !== 'nothing-to-land') return built;
  }
  const top = await build(round, below.at(-1)?.commit ?? tip);
  if (top instanceof Refusal) return top;
  const reviewed = [...under, round].every(({ task, candidate }) => isReviewed(broker, task, candidate));
  const subject = {
    branch: into,
    purpose,
    candidate: round.candidate.id,
    base: tip,
    commit: top.commit,
    tree: top.tree,
  };
  const paths = [...below, top].flatMap((built) => built.paths);
  const stacked = under.length > 0;
  return planGateRuns(
    gitDir,
    projectFor(broker, project, into),
    { ...subject, reviewed, stacked },
    { parent: tip, paths },
  );
}
