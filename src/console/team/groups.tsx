import type { VNode } from 'preact';
import { Refusal } from '../../protocol/refusal.js';
import { type Form, FormButton, LineField } from '../parts/dialog.js';
import { Card, Table } from '../parts/layout.js';
import { call } from '../service/call.js';
import { useViewer } from '../viewer.js';
import { wordsOf } from './people-forms.js';

type GroupList = Record<string, string[]>;

function groupForm(groups: GroupList, edited?: string): Form {
  const initial = edited && groups[edited]?.join(' ');
  return {
    title: edited ? `Change the group ${edited}` : 'Add a group',
    verb: 'Save',
    fields: (
      <>
        {!edited && <LineField name="name" label="Name" />}
        <LineField name="members" label="Members, with spaces between" initial={initial} optional />
      </>
    ),
    send: async ({ name = '', members }) => {
      const group = edited ?? name.trim();
      if (!edited && Object.hasOwn(groups, group))
        throw new Refusal('already-exists', `There is a group ${group}.`, { next: 'Change that one.' });
      await call('set_group', { group, members: wordsOf(members) });
    },
  };
}

function removeForm(group: string): Form {
  return {
    title: `Remove the group ${group}`,
    verb: 'Remove the group',
    danger: true,
    fields: <p>A line of CODEOWNERS that names only this team will block its paths.</p>,
    send: () => call('set_group', { group, members: null }),
  };
}

export function Groups({ groups }: { groups: GroupList }): VNode | null {
  const { admin } = useViewer();
  const listed = Object.entries(groups);
  if (!admin && listed.length === 0) return null;
  return (
    <Card title="Groups" actions={admin && <FormButton form={groupForm(groups)}>Add a group</FormButton>}>
      {listed.length === 0 ? (
        <p class="soft">A review rule can name a group, and so can CODEOWNERS.</p>
      ) : (
        <Table label="Groups" columns={['Group', 'Members', ...(admin ? [''] : [])]}>
          {listed.map(([group, members]) => (
            <tr key={group}>
              <th scope="row">{group}</th>
              <td>{members.join(', ') || <span class="soft">nobody</span>}</td>
              {admin && (
                <td>
                  <div class="actions">
                    <FormButton class="small" form={groupForm(groups, group)}>
                      Change
                    </FormButton>
                    <FormButton class="small" form={removeForm(group)}>
                      Remove
                    </FormButton>
                  </div>
                </td>
              )}
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}
