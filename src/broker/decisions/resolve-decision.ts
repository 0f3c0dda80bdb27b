import { HUMAN } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { requirePerson } from '../authority/classify.js';
import { notify } from '../messages/messages.js';
import { isOwnWork } from '../reviews/review-rules.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, now } from '../store/broker.js';
import { updateCandidate } from '../tasks/candidates.js';
import { authorsOf, taskById } from '../tasks/tasks.js';
import { type Decision, decisionById, decisionEvent, isLive, tellRaiser, updateDecision } from './decisions.js';
import { overrideRefusal } from './override-refusal.js';

// The callers of these hold the repository lock whenever the decision concerns a task.

export function judgesOwnWork(broker: Broker, resolver: Instance, { task: id, candidate }: Decision): boolean {
  if (!id || !candidate) return false;
  const task = taskById(broker, id);
  return isOwnWork(resolver, authorsOf(broker, task), projectNamed(broker, task.project));
}

/** Whom an open decision waits on: its route, or people once that one can no longer approve it. */
export function resolverOf(broker: Broker, decision: Decision): string {
  const routed = broker.business.instances.get(decision.route);
  return routed && !judgesOwnWork(broker, routed, decision) ? routed.name : HUMAN;
}

export function alreadySettled({ id, state, reason }: Decision): Refusal {
  return new Refusal('decision-resolved', `${id} is already ${state}${reason ? `: ${reason}` : '.'}`, {
    next: `Read it: landgate decision show ${id}`,
    state,
  });
}

/** The authors must hear of a "no", since they can mend its cause. It also answers any retry that they asked for. */
function sendBack(broker: Broker, { id, task, candidate, raisedBy }: Decision, body: string): void {
  if (!task || !candidate) return;
  updateCandidate(broker, candidate, { retryAsked: 0 });
  const authors = authorsOf(broker, taskById(broker, task)).filter((author) => author !== raisedBy);
  notify(broker, authors, 'DECISION', body, { task, candidate, decision: id });
}

export function resolveDecision(broker: Broker, caller: Instance, input: Input<'resolve_decision'>): Decision {
  const { choice, reason = null, waiveGate = null } = input;
  const decision = decisionById(broker, input.decision);
  const { id, route, options, action, target } = decision;
  if (!caller.person && caller.name !== route) {
    throw new Refusal('not-arbiter', `${id} went to ${route === HUMAN ? 'people' : route}, not to ${caller.name}.`);
  }
  if (decision.state !== 'open') throw alreadySettled(decision);
  const keys = options.map(({ key }) => key);
  if (!keys.includes(choice)) throw new Refusal('invalid-request', `choice: expected one of ${keys.join(', ')}.`);
  const approves = choice === decision.approvalChoice;
  if (waiveGate) requirePerson(caller, 'waiveGate');
  if (waiveGate && !(approves && decision.candidate)) {
    throw new Refusal('invalid-request', 'waiveGate goes only with the approval of a merge.');
  }
  if (approves && judgesOwnWork(broker, caller, decision)) {
    throw new Refusal('self-approval', `${caller.name} is an author of ${target}.`);
  }

  return broker.atomically(() => {
    const { candidate } = decision;
    if (approves && candidate) overrideRefusal(broker, caller, { ...input, candidate, raisedAgain: true });
    const state = approves ? 'approved' : 'refused';
    const answer = { state, choice, reason, waiveGate } as const;
    const resolver = { resolvedBy: caller.name, resolvedByPerson: caller.person ? 1 : 0, resolvedAt: now() } as const;
    const resolved = updateDecision(broker, decision, { ...answer, ...resolver });
    decisionEvent(broker, 'resolved', caller.name, resolved, answer);
    const news = `${caller.name} ${state} ${id} (${action} on ${target}) with ${choice}${reason ? `: ${reason}` : '.'}`;
    tellRaiser(broker, resolved, news);
    if (!approves) sendBack(broker, resolved, news);
    return resolved;
  });
}

export function revokeDecision(broker: Broker, caller: Instance, input: Input<'revoke_decision'>): Decision {
  const { reason } = input;
  const decision = decisionById(broker, input.decision);
  const { id, resolvedBy, route } = decision;
  if (!caller.person && caller.name !== (resolvedBy ?? route)) {
    throw new Refusal('not-arbiter', `Only its resolver or a person can revoke ${id}.`);
  }
  if (decision.state === 'consumed') throw new Refusal('decision-consumed', `${id} has been used.`);
  if (!isLive(decision)) throw alreadySettled(decision);

  return broker.atomically(() => {
    const revoked = updateDecision(broker, decision, { state: 'revoked', revokedBy: caller.name, reason });
    decisionEvent(broker, 'revoked', caller.name, revoked, { reason });
    const news = `${caller.name} revoked ${id}: ${reason}`;
    tellRaiser(broker, revoked, news);
    sendBack(broker, revoked, news);
    return revoked;
  });
}
