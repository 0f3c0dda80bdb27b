import type { CandidateId } from '../../protocol/ids.js';
import { latestMergeDecision } from '../decisions/live-decisions.js';
import { gateRunById, hasFailed } from '../gates/gate-history.js';
import { projectFor } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { candidateById } from '../tasks/candidates.js';
import type { Task } from '../tasks/tasks.js';
import { flagAnswers, flagsBindArbiter } from './flag-answers.js';

/** What the flags of a round mean to a built-in arbiter that would otherwise approve it. */
type FlagOutcome = { is: 'clear' | 'pending' } | { is: 'stopped'; reason: string };

export function flagOutcome(broker: Broker, task: Task, id: CandidateId): FlagOutcome {
  const project = projectFor(broker, task.project, task.into);
  if (!flagsBindArbiter(broker, project, id)) return { is: 'clear' };
  const { raised, unanswered, pending } = flagAnswers(broker, project, id);
  if (raised.length > 0) return { is: 'stopped', reason: `${id} is flagged: ${raised.join(', ')}.` };
  if (unanswered.length > 0)
    return { is: 'stopped', reason: `It is not known whether to flag ${id}: ${unanswered.join(', ')}.` };
  if (pending.length === 0) return { is: 'clear' };
  const { gateRun } = candidateById(broker, id);
  const run = gateRun && gateRunById(broker, gateRun);
  // A round that failed on a red tip is run again once the tip is mended.
  if (run && (run.state === 'unavailable' || (hasFailed(run) && !run.tipRed)))
    return { is: 'stopped', reason: `The tests of ${id} cannot be checked, since ${run.id} did not pass.` };
  return { is: 'pending' };
}

/** Whether a built-in arbiter has the task's merge decision, and waits for the checks. It causes the gate runs for them. */
export function arbiterAwaitsFlags(broker: Broker, task: Task): boolean {
  const decision = latestMergeDecision(broker, task.id, task.candidate);
  if (decision?.state !== 'open' || decision.untold || !decision.candidate) return false;
  const isBuiltin = !!broker.business.instances.get(decision.route)?.settings.builtin;
  return isBuiltin && flagOutcome(broker, task, decision.candidate).is === 'pending';
}
