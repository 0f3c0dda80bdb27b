import { HUMAN } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { type Decision, decisionById, decisionEvent, updateDecision } from './decisions.js';
import { tellRoute } from './raise-decision.js';
import { alreadySettled } from './resolve-decision.js';

/** An arbiter hands an open decision to people, and can no longer resolve it. */
export function passDecision(broker: Broker, caller: Instance, input: Input<'pass_decision'>): Decision {
  const decision = decisionById(broker, input.decision);
  const { id, route } = decision;
  if (route === HUMAN) throw new Refusal('not-arbiter', `${id} is with people already.`);
  if (!caller.person && caller.name !== route)
    throw new Refusal('not-arbiter', `${id} went to ${route}, not to ${caller.name}.`);
  if (decision.state !== 'open') throw alreadySettled(decision);

  return broker.atomically(() => {
    const passed = updateDecision(broker, decision, { route: HUMAN, routeRule: 'passed-on', reason: input.reason });
    decisionEvent(broker, 'passed', caller.name, passed, { reason: input.reason });
    tellRoute(broker, passed);
    return passed;
  });
}
