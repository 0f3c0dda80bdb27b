import type { VNode } from 'preact';
import { HUMAN } from '../../protocol/ids.js';
import { Badge } from '../parts/badge.js';
import { FormButton, reasonForm } from '../parts/dialog.js';
import { Pending, Table } from '../parts/layout.js';
import { href } from '../route.js';
import { call } from '../service/call.js';
import { useQuery } from '../service/use-query.js';

function RevokeButton({ instance }: { instance: string }): VNode {
  const form = reasonForm(
    {
      title: `Revoke ${instance}`,
      verb: 'Revoke',
      danger: true,
      optional: true,
      explains:
        'Every token and run of it ends now. Its tasks stay, and its approvals of work that has not landed lapse.',
    },
    (reason) => call('revoke_instance', { instance, reason: reason || undefined }),
  );
  return (
    <FormButton class="small" form={form}>
      Revoke
    </FormButton>
  );
}

export function Instances(): VNode {
  const query = useQuery('list_instances', {});
  if (!query.data) return <Pending query={query} />;
  const arbiters = Object.entries(query.data.arbiters);
  const instances = query.data.instances.toSorted((one, other) => Number(other.inUse) - Number(one.inUse));
  return (
    <>
      <div class="card flush">
        <Table label="Instances" columns={['Instance', 'Role', 'State', 'Model', '']}>
          {instances.map(({ name, role, inUse, builtin, model, owner }) => (
            <tr key={name}>
              <th scope="row">
                <a href={href('activity/trail', { actor: name })}>{name}</a>{' '}
                {arbiters.map(([domain, arbiter]) => arbiter === name && <Badge tone="busy">{domain} arbiter</Badge>)}
              </th>
              <td>
                {role}
                {owner && <span class="soft"> of {owner}</span>}
              </td>
              <td>
                {inUse ? (
                  <Badge tone="good">{builtin ? 'built in' : 'in use'}</Badge>
                ) : (
                  <span class="soft">no token</span>
                )}
              </td>
              <td>{model ?? <span class="soft">–</span>}</td>
              <td>{inUse && !builtin && role !== HUMAN && <RevokeButton instance={name} />}</td>
            </tr>
          ))}
        </Table>
      </div>
      <p class="soft">
        To put an instance to use, give its agent a token: <code>landgate token create INSTANCE</code>
      </p>
    </>
  );
}
