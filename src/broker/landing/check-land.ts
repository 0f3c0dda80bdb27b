import { MERGE } from '../../protocol/actions.js';
import { touches } from '../../protocol/globs.js';
import type { DecisionId, TaskId } from '../../protocol/ids.js';
import type { Refusal } from '../../protocol/refusal.js';
import { type Decision, findDecision, voidDecision } from '../decisions/decisions.js';
import { decisionRequired } from '../decisions/decision-refusals.js';
import { notify } from '../messages/messages.js';
import { reviewStatus } from '../reviews/verdicts.js';
import { projectNamed } from '../settings/projects.js';
import { advanceTask } from '../tasks/advance-task.js';
import { type Candidate, latestRound, pathsOf, updateCandidate } from '../tasks/candidates.js';
import { authorsOf, type Task, taskById } from '../tasks/tasks.js';
import { type Branch, branchOf } from './branches.js';
import { landingOf } from './landings.js';
import { judgeDecision, judgeWork, type WorkFacts } from './land-rules.js';
import type { Lock } from './lock.js';

export interface LandRequest {
  lander: string;
  task: TaskId;
  decision?: DecisionId;
}

/** What `checkLand` found in order. It is good only while the same lock is held. */
export interface Permit {
  task: Task;
  candidate: Candidate;
  decision: Decision;
  branch: Branch;
}

/** Keeps the refusal where the task shows it. A decision that can never become right is voided, so that a new one can be raised. */
function noteRefusal({ broker }: Lock, { task, candidate, decision }: Permit, refusal: Refusal): void {
  broker.atomically(() => {
    updateCandidate(broker, candidate.id, { refusal: refusal.toJSON(), retryAsked: 0 });
    if (['self-approval', 'person-required', 'decision-revoked'].includes(refusal.code)) {
      voidDecision(broker, decision, refusal.code, refusal.message);
      updateCandidate(broker, candidate.id, { askedLander: null });
    }
    // A queued landing tells its own end. Otherwise this is the one refusal that only an author can mend.
    if (refusal.fields.baseReplaced && !candidate.refusal?.baseReplaced && !landingOf(broker, decision.id)) {
      const about = { task: task.id, candidate: candidate.id, code: refusal.code };
      notify(broker, authorsOf(broker, task), 'RESULT', `${refusal.message}\n${refusal.next}`, about);
    }
    advanceTask(broker, task.id);
  });
}

/** Refuses unless the lander may put the task on its branch now. `base` is what git says of the latest round's base. */
export function checkLand(lock: Lock, request: LandRequest, base: WorkFacts['base']): Permit {
  const { broker } = lock;
  const { lander } = request;
  const task = taskById(broker, request.task);
  const decision = findDecision(broker, request.decision);
  if (!decision)
    throw decisionRequired({ action: MERGE, target: task.id }, request.decision, 'A landing is never within a role.');
  const wrongDecision = judgeDecision({ lander, task, decision });
  if (wrongDecision) throw wrongDecision;

  const project = projectNamed(broker, lock.project);
  const candidate = latestRound(broker, task);
  const permit = { task, candidate, decision, branch: branchOf(broker, project.name, task.into) };
  const wrongWork = judgeWork({
    ...permit,
    lander,
    landerInstance: broker.business.instances.get(lander),
    project,
    authors: authorsOf(broker, task),
    touchesPeoplePaths: touches(pathsOf(broker, candidate.id), project.peoplePaths),
    reviews: reviewStatus(broker, task, candidate.id),
    base,
  });
  if (!wrongWork) return permit;
  noteRefusal(lock, permit, wrongWork);
  throw wrongWork;
}
