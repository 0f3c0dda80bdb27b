import type { VNode } from 'preact';
import { HUMAN } from '../../protocol/ids.js';
import { Badge } from '../parts/badge.js';
import { type Form, FormButton, reasonForm } from '../parts/dialog.js';
import { Pending, Table } from '../parts/layout.js';
import { href } from '../route.js';
import { call } from '../service/call.js';
import { useQuery } from '../service/use-query.js';
import { useViewer } from '../viewer.js';
import { Groups } from './groups.js';
import { changeForm, inviteForm, type Listed, removeForm, returnForm } from './people-forms.js';
import { linkForm, tokenForm } from './secret-forms.js';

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

function Controls({ one, all }: { one: Listed; all: Listed[] }): VNode {
  const { instance: viewer, admin } = useViewer();
  const { name, role, owner, inUse, builtin, left } = one;
  const isPerson = role === HUMAN;
  const keepsTokens = !left && !builtin && (admin || name === viewer || owner === viewer);
  const control = (label: string, form: Form): VNode => (
    <FormButton class="small" form={form}>
      {label}
    </FormButton>
  );
  return (
    <div class="actions">
      {keepsTokens && (isPerson ? control('New link', linkForm(name)) : control('New token', tokenForm(name)))}
      {admin && (isPerson && left ? control('Bring back', returnForm(name)) : control('Change', changeForm(one, all)))}
      {admin && isPerson && !left && name !== viewer && control('Remove', removeForm(name, viewer, all))}
      {keepsTokens && !isPerson && inUse && <RevokeButton instance={name} />}
    </div>
  );
}

export function Instances(): VNode {
  const query = useQuery('list_instances', {});
  const viewer = useViewer();
  if (!query.data) return <Pending query={query} />;
  const arbiters = Object.entries(query.data.arbiters);
  const rank = ({ role, inUse, left }: Listed): number => (left ? 3 : role === HUMAN ? 0 : inUse ? 1 : 2);
  const instances = query.data.instances.toSorted((one, other) => rank(one) - rank(other));
  return (
    <>
      {viewer.admin && (
        <div class="actions">
          <FormButton form={inviteForm()}>Invite a person</FormButton>
        </div>
      )}
      <div class="card flush">
        <Table label="Instances" columns={['Instance', 'Role', 'Sees', 'State', 'Model', '']}>
          {instances.map((one) => {
            const { name, role, admin, projects, inUse, builtin, left, model, owner, accounts } = one;
            return (
              <tr key={name}>
                <th scope="row">
                  <a href={href('activity/trail', { actor: name })}>{name}</a>{' '}
                  {arbiters.map(([domain, arbiter]) => arbiter === name && <Badge tone="busy">{domain} arbiter</Badge>)}
                </th>
                <td>
                  {role === HUMAN ? (admin ? 'administrator' : 'member') : role}
                  {owner && <span class="soft"> of {owner}</span>}
                  {accounts.length > 0 && <div class="soft">{accounts.join(', ')}</div>}
                </td>
                <td>{projects ? projects.join(', ') || 'no project' : <span class="soft">all</span>}</td>
                <td>
                  {inUse ? (
                    <Badge tone="good">{builtin ? 'built in' : 'in use'}</Badge>
                  ) : (
                    <span class="soft">{left ? 'left' : 'no token'}</span>
                  )}
                </td>
                <td>{model ?? <span class="soft">–</span>}</td>
                <td>
                  <Controls one={one} all={instances} />
                </td>
              </tr>
            );
          })}
        </Table>
      </div>
      <Groups groups={query.data.groups} />
    </>
  );
}
