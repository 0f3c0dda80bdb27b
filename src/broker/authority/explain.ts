import type { Input, Output } from '../../protocol/operations/operations.js';
import { futilityOf } from '../decisions/raise-checks.js';
import { routingFacts, taskAimedAt } from '../decisions/raise-decision.js';
import { ROUTE_REASONS, routeRaise } from '../decisions/route-raise.js';
import { instanceNamed } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { normalizeTarget } from './authority.js';
import { classify } from './classify.js';

/** Asks the same rules that an operation or a raise would, and changes nothing. */
export function explainAction(broker: Broker, input: Input<'explain_action'>): Output<'explain_action'> {
  const { business } = broker;
  const raiser = instanceNamed(business, input.instance);
  const aimed = normalizeTarget({ action: input.action, target: input.target ?? '' });
  const standing = { instance: raiser.name, action: aimed.action, ...classify(raiser, aimed, business) };
  if (futilityOf(raiser, aimed, business)) return { ...standing, routes: [] };

  const facts = routingFacts(broker, aimed, aimed.target ? taskAimedAt(broker, aimed) : undefined);
  const routes = (['technical', 'delivery'] as const).flatMap((domain) =>
    [false, true].map((cited) => {
      const { to, rule } = routeRaise({ ...aimed, raiser, domain, cited, ...facts }, business);
      return { domain, cited, route: rule === 'messaging-lists' ? null : to, rule, reason: ROUTE_REASONS[rule] };
    }),
  );
  return { ...standing, routes };
}
