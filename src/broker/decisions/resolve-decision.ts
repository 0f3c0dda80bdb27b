import { HUMAN } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { maySeeId } from '../authority/belongings.js';
import { classify, requireAdministrator, requirePerson } from '../authority/classify.js';
import type { Lock } from '../landing/lock.js';
import { isOwnWork } from '../reviews/review-rules.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, now } from '../store/broker.js';
import { authorsOf, taskById } from '../tasks/tasks.js';
import { decisionEvent, updateDecision } from './change-decision.js';
import type { DecisionLock } from './decision-lock.js';
import { type Decision, decisionById } from './decisions.js';
import { isLive } from './live-decisions.js';
import { overrideRefusal } from './override-refusal.js';

export function judgesOwnWork(broker: Broker, resolver: Instance, { task: id, candidate }: Decision): boolean {
  if (!id || !candidate) return false;
  const task = taskById(broker, id);
  return isOwnWork(resolver, authorsOf(broker, task), projectNamed(broker, task.project));
}

/** Whom an open decision waits on: its route, or people once that one can no longer approve it. */
export function resolverOf(broker: Broker, decision: Decision): string {
  const routed = broker.business.instances.get(decision.route);
  if (!routed || routed.left || !maySeeId(broker, routed, decision.id)) return HUMAN;
  return mayApprove(broker, routed, decision) && !judgesOwnWork(broker, routed, decision) ? routed.name : HUMAN;
}

/** Apart from merges, a member and their agents approve only what the member could do. Otherwise they could do it through an agent. */
export function mayApprove(broker: Broker, resolver: Instance, decision: Decision): boolean {
  const behind = resolver.owner ?? resolver;
  if (!behind.person || behind.admin || decision.candidate) return true;
  return classify(behind, decision, broker.business).classification === 'within';
}

function beyondMember({ name, owner }: Instance, { action, target }: Decision): Refusal {
  const who = owner ? `${name} belongs to ${owner.name},` : `${name} is`;
  return new Refusal('admin-only', `${who} a member who may not do ${action} on ${target}, and so cannot approve it.`);
}

export function requireWaiver(caller: Instance): void {
  requirePerson(caller, 'waiveGate');
  requireAdministrator(caller, 'waiveGate');
}

function alreadySettled({ id, state, reason }: Decision): Refusal {
  return new Refusal('decision-resolved', `${id} is already ${state}${reason ? `: ${reason}` : '.'}`, {
    next: `Read it: landgate decision show ${id}`,
    state,
  });
}

interface Resolution {
  decision: Decision;
  /** The refusals by others that it overrode. */
  overridden: Decision[];
}

/** The one place that approves a decision. */
export function resolveDecision(
  { broker }: DecisionLock,
  caller: Instance,
  input: Input<'resolve_decision'>,
): Resolution {
  const { choice, reason = null, waiveGate = null } = input;
  const decision = decisionById(broker, input.decision);
  const { id, route, options, target, candidate } = decision;
  if (!caller.person && caller.name !== route) {
    throw new Refusal('not-arbiter', `${id} went to ${route === HUMAN ? 'people' : route}, not to ${caller.name}.`);
  }
  if (decision.state !== 'open') throw alreadySettled(decision);
  const keys = options.map(({ key }) => key);
  if (!keys.includes(choice)) throw new Refusal('invalid-request', `choice: expected one of ${keys.join(', ')}.`);
  const approves = choice === decision.approvalChoice;
  if (waiveGate) requireWaiver(caller);
  if (approves && !mayApprove(broker, caller, decision)) throw beyondMember(caller, decision);
  if (waiveGate && !(approves && decision.candidate)) {
    throw new Refusal('invalid-request', 'waiveGate goes only with the approval of a merge.');
  }
  if (approves && judgesOwnWork(broker, caller, decision)) {
    throw new Refusal('self-approval', `${caller.name} is an author of ${target}.`);
  }

  return broker.atomically(() => {
    const overridden =
      approves && candidate ? overrideRefusal(broker, caller, { ...input, candidate, raisedAgain: true }) : [];
    const state = approves ? 'approved' : 'refused';
    const answer = { state, choice, reason, waiveGate } as const;
    const resolver = { resolvedBy: caller.name, resolvedByPerson: caller.person ? 1 : 0, resolvedAt: now() } as const;
    const resolved = updateDecision(broker, decision, { ...answer, ...resolver });
    decisionEvent(broker, 'decision.resolved', caller.name, resolved, answer);
    return { decision: resolved, overridden };
  });
}

export function revokeDecision({ broker }: DecisionLock, caller: Instance, input: Input<'revoke_decision'>): Decision {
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
    decisionEvent(broker, 'decision.revoked', caller.name, revoked, { reason });
    return revoked;
  });
}

/** For a merge that is approved already. */
export function waiveGateFor({ broker }: Lock, person: Instance, decision: Decision, waiveGate: string): Decision {
  return broker.atomically(() => {
    decisionEvent(broker, 'decision.waived', person.name, decision, { waiveGate });
    return updateDecision(broker, decision, { waiveGate });
  });
}

/** An arbiter hands an open decision to people, and can no longer resolve it. */
export function passDecision({ broker }: DecisionLock, caller: Instance, input: Input<'pass_decision'>): Decision {
  const decision = decisionById(broker, input.decision);
  const { id, route } = decision;
  if (route === HUMAN) throw new Refusal('not-arbiter', `${id} is with people already.`);
  if (!caller.person && caller.name !== route)
    throw new Refusal('not-arbiter', `${id} went to ${route}, not to ${caller.name}.`);
  if (decision.state !== 'open') throw alreadySettled(decision);

  return broker.atomically(() => {
    const passed = updateDecision(broker, decision, { route: HUMAN, routeRule: 'passed-on', reason: input.reason });
    decisionEvent(broker, 'decision.passed', caller.name, passed, { reason: input.reason });
    return passed;
  });
}
