import { codes, page, table } from './markdown.js';
import { shippedRoles } from './shipped-roles.js';

export function rolesPage(): string {
  const roles = shippedRoles();
  return page(
    'Roles',
    "Each name links to the contract that an agent in that role is given. The `roles/` folder of a home adds roles or\nreplaces these. An instance's `limits.authority` narrows its role's [actions](actions.md), and never widens them.",
    table(
      ['Role', 'At once (`withinRole`)', 'With a decision (`crossRole`)', 'Tools', 'Network'],
      roles.map((role) => [
        `[${role.name}](../../roles/${role.name}.md)`,
        codes(role.withinRole),
        codes(role.crossRole),
        role.tools.join(', ') || 'none',
        role.network,
      ]),
    ),
    '## Messaging lists',
    'These roles exchange messages, raises and verdicts only with the roles listed. `@technical` and `@delivery` stand\nfor whoever is that arbiter. The lists do not bind notices from the service.',
    table(
      ['Role', 'Sends to', 'Receives from'],
      roles.flatMap(({ name, messaging }) =>
        messaging ? [[name, codes(messaging.sendTo), codes(messaging.receiveFrom)]] : [],
      ),
    ),
  );
}
