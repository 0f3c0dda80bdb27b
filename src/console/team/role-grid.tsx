import type { VNode } from 'preact';
import {
  ACTION_NAMES,
  ACTIONS,
  type Action,
  GATED_ONLY,
  isAmong,
  MERGE,
  WRITER_ACTIONS,
} from '../../protocol/actions.js';
import { HUMAN } from '../../protocol/ids.js';
import type { Output } from '../../protocol/operations/operations.js';
import { Badge } from '../parts/badge.js';
import { openForm } from '../parts/dialog.js';
import { Pending } from '../parts/layout.js';
import { Markdown } from '../parts/markdown.js';
import { useQuery } from '../service/use-query.js';

type Role = Output<'list_roles'>['roles'][number];

const GRANTS = {
  within: 'At once',
  cross: "With an arbiter's decision",
  gated: 'Not granted: it must be raised',
  never: 'Never',
};

function grantOf(role: Role, action: Action): keyof typeof GRANTS {
  if (isAmong(WRITER_ACTIONS, action) && ![HUMAN, 'pm'].includes(role.name)) return 'never';
  if (role.withinRole.includes(action)) return 'within';
  if (role.crossRole.includes(action)) return 'cross';
  return action === MERGE ? 'never' : 'gated';
}

function Contract({ role }: { role: Role }): VNode {
  const contract = useQuery('list_roles', { role: role.name }).data?.roles[0]?.contract;
  const facts = {
    Tools: role.tools,
    Network: [role.network],
    Credentials: role.credentials,
    'Writes to': role.messaging?.sendTo ?? ['anyone'],
    'Hears from': role.messaging?.receiveFrom ?? ['anyone'],
  };
  return (
    <>
      <dl class="facts" tabIndex={-1} autofocus>
        {Object.entries(facts).map(([name, values]) => (
          <>
            <dt>{name}</dt>
            <dd>{values.join(', ') || 'none'}</dd>
          </>
        ))}
      </dl>
      <div class="contract">
        <Markdown text={contract ?? ''} />
      </div>
    </>
  );
}

export function RoleGrid(): VNode {
  const query = useQuery('list_roles', {});
  const roles = query.data?.roles.toSorted((one, other) => Number(other.name === HUMAN) - Number(one.name === HUMAN));
  if (!roles) return <Pending query={query} />;
  return (
    <>
      <div class="filters">
        {Object.entries(GRANTS).map(([grant, meaning]) => (
          <span class="select">
            <span class={`grant ${grant}`} />
            {meaning}
          </span>
        ))}
      </div>
      <section class="table card grid" aria-label="Roles and actions" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th scope="col">Action</th>
              {roles.map((role) => (
                <th scope="col">
                  <button
                    type="button"
                    class="quiet small"
                    onClick={() => openForm({ title: `The ${role.name} role`, fields: <Contract role={role} /> })}
                  >
                    {role.name}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {ACTION_NAMES.map((action) => (
              <tr>
                <th scope="row" title={ACTIONS[action].does}>
                  {action} {isAmong(GATED_ONLY, action) && <Badge>hard wait</Badge>}
                </th>
                {roles.map((role) => (
                  <td>
                    <span
                      class={`grant ${grantOf(role, action)}`}
                      role="img"
                      aria-label={GRANTS[grantOf(role, action)]}
                    />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </>
  );
}
