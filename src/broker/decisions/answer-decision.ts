import { type CandidateId, taskOf } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { notify } from '../messages/messages.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { updateCandidate } from '../tasks/candidates.js';
import { authorsOf, taskById } from '../tasks/tasks.js';
import type { Decision } from './decisions.js';
import type { DecisionLock } from './decision-lock.js';
import { refuserOf } from './override-refusal.js';
import { tellRoute } from './raise-decision.js';
import { passDecision, resolveDecision, revokeDecision } from './resolve-decision.js';
import { tellRaiser } from './void-decision.js';

/** The authors must hear of a "no", since they can mend its cause. It also answers any retry that they asked for. */
function sendBack(broker: Broker, { id, task, candidate, raisedBy }: Decision, body: string): void {
  if (!task || !candidate) return;
  updateCandidate(broker, candidate, { retryAsked: 0 });
  const authors = authorsOf(broker, taskById(broker, task)).filter((author) => author !== raisedBy);
  notify(broker, authors, 'DECISION', body, { task, candidate, decision: id });
}

export function tellRefusers(
  broker: Broker,
  overridden: Decision[],
  approver: string,
  candidate: CandidateId,
  reason?: string,
): void {
  for (const no of overridden) {
    const news = `${approver} approved ${candidate}, though you ${no.state} ${no.id}${reason ? `: ${reason}` : '.'}`;
    notify(broker, [refuserOf(no)], 'RESULT', news, { task: taskOf(candidate), candidate, decision: no.id });
  }
}

export function resolveAndTell(lock: DecisionLock, caller: Instance, input: Input<'resolve_decision'>): Decision {
  const { broker } = lock;
  return broker.atomically(() => {
    const { decision, overridden } = resolveDecision(lock, caller, input);
    const { id, state, action, target, candidate, choice, reason } = decision;
    if (candidate) tellRefusers(broker, overridden, caller.name, candidate, input.reason);
    const news = `${caller.name} ${state} ${id} (${action} on ${target}) with ${choice}${reason ? `: ${reason}` : '.'}`;
    tellRaiser(broker, decision, news);
    if (state === 'refused') sendBack(broker, decision, news);
    return decision;
  });
}

export function revokeAndTell(lock: DecisionLock, caller: Instance, input: Input<'revoke_decision'>): Decision {
  const { broker } = lock;
  return broker.atomically(() => {
    const revoked = revokeDecision(lock, caller, input);
    const news = `${caller.name} revoked ${revoked.id}: ${input.reason}`;
    tellRaiser(broker, revoked, news);
    sendBack(broker, revoked, news);
    return revoked;
  });
}

export function passAndTell(lock: DecisionLock, caller: Instance, input: Input<'pass_decision'>): Decision {
  return lock.broker.atomically(() => {
    const passed = passDecision(lock, caller, input);
    tellRoute(lock.broker, passed);
    return passed;
  });
}
