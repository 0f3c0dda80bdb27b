import { ACTIONS, isAmong, MERGE, OUTSIDE_ACTIONS } from '../../protocol/actions.js';
import type { OwnFields } from '../../protocol/events/events.js';
import { type DecisionId, normalizeId } from '../../protocol/ids.js';
import type { Output } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { spendDecision } from '../decisions/change-decision.js';
import { decisionRequired, disapprovalOf, hasLapsed, mismatchOf } from '../decisions/decision-refusals.js';
import { type Decision, findDecision } from '../decisions/decisions.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { type AimedAction, type Classification, classify, isHardWait, requireWriter } from './classify.js';

export interface Use extends AimedAction {
  decision?: DecisionId;
}

interface Authority {
  classification: Classification;
  /** The decision that allows it; none for an action within the role. */
  decision?: Decision;
}

type UseDetails = OwnFields<'action.allowed', 'action' | 'target' | 'classification' | 'decision'>;

/** Ids are accepted in any letter case; any other target is taken as typed. */
export function normalizeTarget<Given extends AimedAction>(aimed: Given): Given {
  const namesId = ['TASK', 'CANDIDATE', 'GATE-RUN'].includes(ACTIONS[aimed.action].target);
  return namesId ? { ...aimed, target: normalizeId(aimed.target) } : aimed;
}

/** Refuses unless the caller may do this now. Spends nothing. */
export function checkAuthority(broker: Broker, caller: Instance, use: Use): Authority {
  const standing = classify(caller, use, broker.business);
  requireWriter(standing);
  const { classification } = standing;
  if (classification === 'within') return { classification };

  const decision = findDecision(broker, use.decision);
  if (!decision) throw decisionRequired(use, use.decision, standing.reason);
  const mismatch = mismatchOf(decision, caller.name, use);
  if (mismatch) throw mismatch;
  if (decision.state === 'consumed') throw new Refusal('decision-consumed', `${decision.id} has been used.`);
  const disapproval = disapprovalOf(decision);
  if (disapproval) throw disapproval;
  if (decision.lapsed) throw hasLapsed(decision);
  if (use.action === MERGE && classification !== 'cross') throw new Refusal('role-cannot-land', standing.reason);
  if (isHardWait(use, broker.business) && !decision.resolvedByPerson) {
    throw new Refusal('person-required', `${use.action} on ${use.target} needs a person, and ${decision.id} had none.`);
  }
  return { classification, decision };
}

function recordAllowed(
  broker: Broker,
  actor: string,
  aimed: AimedAction,
  authority: Authority,
  body?: UseDetails,
): void {
  const { action, target } = aimed;
  const { classification, decision } = authority;
  appendEvent(broker, 'action.allowed', actor, target, {
    action,
    target,
    classification,
    decision: decision?.id,
    ...body,
  });
}

/** Checks, spends and records one use of authority. Call it in the action's transaction, so that a refusal undoes it. */
export function exercise(broker: Broker, caller: Instance, use: Use, body?: UseDetails): Authority {
  const authority = checkAuthority(broker, caller, use);
  recordAllowed(broker, caller.name, use, authority, body);
  if (authority.decision) spendDecision(broker, authority.decision);
  return authority;
}

/** An action that happens outside Landgate is used up here. Any other is only checked, since its operation spends it. */
export function authorize(broker: Broker, caller: Instance, given: Use): Output<'authorize'> {
  const use = normalizeTarget(given);
  const outside = isAmong(OUTSIDE_ACTIONS, use.action);
  const authority = outside
    ? broker.atomically(() => exercise(broker, caller, use))
    : checkAuthority(broker, caller, use);
  return {
    allowed: true,
    classification: authority.classification,
    spent: outside && authority.decision !== undefined,
  };
}
