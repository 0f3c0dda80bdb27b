import { taskOf } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { landingOf } from '../landing/landings.js';
import type { Lock } from '../landing/lock.js';
import { giveVerdict } from '../reviews/give-verdict.js';
import { reviewStatus, type Verdict } from '../reviews/verdicts.js';
import type { Instance } from '../settings/business.js';
import { askLander, landerFor } from '../tasks/advance-task.js';
import { candidateById } from '../tasks/candidates.js';
import { taskById } from '../tasks/tasks.js';
import { resolveAndTell, tellRefusers } from './answer-decision.js';
import type { Decision } from './decisions.js';
import { isLive, latestMergeDecision } from './live-decisions.js';
import { overrideRefusal } from './override-refusal.js';
import { requireWaiver, waiveGateFor } from './resolve-decision.js';

type Approval = Input<'approve_task'>;

/** Says yes to the candidate's live merge decision, if it has one. */
export function approveDecision(lock: Lock, person: Instance, input: Approval): Decision | undefined {
  const { candidate, reason, waiveGate, override } = input;
  if (waiveGate) requireWaiver(person);
  const decision = latestMergeDecision(lock.broker, taskOf(candidate), candidate);
  if (decision?.state === 'open') {
    return resolveAndTell(lock, person, {
      decision: decision.id,
      choice: 'yes',
      reason: reason || undefined,
      waiveGate,
      override,
    });
  }
  if (decision?.state !== 'approved') return decision?.state === 'consumed' ? decision : undefined;
  return waiveGate && !decision.waiveGate ? waiveGateFor(lock, person, decision, waiveGate) : decision;
}

interface Approved {
  verdict: Verdict;
  decision: Decision | undefined;
  /** A built-in merge-gate has been asked to raise, and will do so at once. */
  raiseFollows: boolean;
}

/** A person's verdict and resolution in one step. It also asks the lander to go on, if something stopped it before. */
export function approveTask(lock: Lock, person: Instance, input: Approval): Approved {
  const { broker } = lock;
  const { candidate: id, reason, comments } = input;
  return broker.atomically(() => {
    const verdict = giveVerdict(lock, person, { candidate: id, verdict: 'approve', reason, comments });
    const before = latestMergeDecision(broker, taskOf(id), id);
    if (!before || !isLive(before)) {
      const overridden = overrideRefusal(broker, person, { ...input, raisedAgain: false });
      tellRefusers(broker, overridden, person.name, id, reason);
    }
    if (input.decision && !(before?.id === input.decision && isLive(before))) {
      throw new Refusal('decision-resolved', `${input.decision} is not the live merge decision of ${id}.`, {
        next: `Look again: landgate task show ${taskOf(id)}`,
      });
    }
    const decision = approveDecision(lock, person, input);

    const candidate = candidateById(broker, id);
    const task = taskById(broker, candidate.task);
    const lander = !task.held && reviewStatus(broker, task, id).met && landerFor(broker, candidate);
    const stalled = !decision || (before?.state === 'approved' && !landingOf(broker, decision.id));
    if (lander && stalled) askLander(broker, candidate, lander, `${person.name} approved ${id}.`, true);
    const builtin = !!lander && !!broker.business.instances.get(lander)?.settings.builtin;
    if (input.waiveGate && !decision && !builtin) {
      throw new Refusal('invalid-request', `waiveGate belongs to a merge decision, and ${id} has no live one.`, {
        next: 'Approve without it now, and again with it once the merge has been raised.',
      });
    }
    return { verdict, decision, raiseFollows: !decision && builtin };
  });
}
