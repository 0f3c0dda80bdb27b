import { ACTION_NAMES, ACTIONS, GATED_ONLY, OUTSIDE_ACTIONS, WRITER_ACTIONS } from '../../src/protocol/actions.js';
import { code, codes, page, table } from './markdown.js';
import { shippedRoles } from './shipped-roles.js';

export function actionsPage(): string {
  const roles = shippedRoles();
  const rows = ACTION_NAMES.map((action) => {
    const holders = (grant: 'withinRole' | 'crossRole'): string =>
      roles.flatMap((role) => (role[grant].includes(action) ? [role.name] : [])).join(', ');
    return [code(action), ACTIONS[action].does, ACTIONS[action].target, holders('withinRole'), holders('crossRole')];
  });
  return page(
    'Actions',
    "An action that is *within* the caller's [role](roles.md) is done at once. A *cross* action needs a decision from an\narbiter. Any other is *gated*: it needs a decision too, and its raise goes to people unless it cites the current spec.\nA decision names one action and one target. `landgate explain INSTANCE ACTION` names the rule that applies.",
    table(['Action', 'What it does', 'Target', 'Within for', 'Cross for'], rows),
    '## Hard waits',
    `No agent can be granted these, and a raise of one always goes to a person:\n${codes(GATED_ONLY)}.`,
    `These happen outside Landgate, so a script calls \`authorize\` first, which succeeds once for each decision:\n${codes(OUTSIDE_ACTIONS)}.`,
    '## Task fields',
    `Only a pm or a person does these; anyone else is refused with \`field-writer\`:\n${codes(WRITER_ACTIONS)}.`,
  );
}
