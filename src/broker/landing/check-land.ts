import { MERGE } from '../../protocol/actions.js';
import { touches } from '../../protocol/globs.js';
import type { DecisionId, TaskId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { type Decision, findDecision } from '../decisions/decisions.js';
import { decisionRequired } from '../decisions/decision-refusals.js';
import { flagAnswers, flagsBindArbiter } from '../flags/flag-answers.js';
import { reviewStatus } from '../reviews/verdicts.js';
import { brokenBounds } from '../rules/rule-facts.js';
import { projectFor } from '../settings/projects.js';
import { type Candidate, latestRound, pathsOf } from '../tasks/candidates.js';
import { authorsOf, type Task, taskById } from '../tasks/tasks.js';
import { type Branch, branchOf } from './branches.js';
import { judgeDecision, judgeWork, type WorkFacts } from './land-rules.js';
import type { Lock } from './lock.js';

export interface LandRequest {
  lander: string;
  task: TaskId;
  decision?: DecisionId;
}

/** A round, the approved decision for it, and the branch that it is aimed at. */
export interface ApprovedWork {
  task: Task;
  candidate: Candidate;
  decision: Decision;
  branch: Branch;
}

declare const proof: unique symbol;

/** What `checkLand` found in order. Nothing else makes one, and it is good only while the same lock is held. */
export interface Permit extends ApprovedWork {
  base: WorkFacts['base'];
  readonly [proof]: true;
}

/** The decision is in order, and something about the work or its branch stops the landing. */
export class WorkRefusal extends Refusal {
  readonly work: ApprovedWork;

  constructor({ code, message, next, fields }: Refusal, work: ApprovedWork) {
    super(code, message, { ...fields, next });
    this.work = work;
  }
}

/**
 * Refuses unless the lander may put the task on its branch now, and changes nothing. `base` is what git says of the
 * latest round's base.
 */
export function checkLand(lock: Lock, request: LandRequest, base: WorkFacts['base']): Permit {
  const { broker } = lock;
  const { lander } = request;
  const task = taskById(broker, request.task);
  const decision = findDecision(broker, request.decision);
  if (!decision)
    throw decisionRequired({ action: MERGE, target: task.id }, request.decision, 'A landing is never within a role.');
  const wrongDecision = judgeDecision({ lander, task, decision });
  if (wrongDecision) throw wrongDecision;

  const project = projectFor(broker, lock.project, task.into);
  const candidate = latestRound(broker, task);
  const work = { task, candidate, decision, branch: branchOf(broker, project.name, task.into) };
  const isBuiltin = broker.business.instances.get(String(decision.resolvedBy))?.settings.builtin;
  const isBound = isBuiltin && flagsBindArbiter(broker, project, candidate.id);
  const wrongWork = judgeWork({
    ...work,
    lander,
    landerInstance: broker.business.instances.get(lander),
    project,
    authors: authorsOf(broker, task),
    touchesPeoplePaths: touches(pathsOf(broker, candidate.id), project.peoplePaths),
    brokenBounds: brokenBounds(broker, task, decision),
    lateFlags: isBound ? flagAnswers(broker, project, candidate.id).raised : [],
    reviews: reviewStatus(broker, task, candidate.id),
    base,
  });
  if (wrongWork) throw new WorkRefusal(wrongWork, work);
  return { ...work, base } as Permit;
}
