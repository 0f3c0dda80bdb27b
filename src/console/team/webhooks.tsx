import type { VNode } from 'preact';
import { Badge } from '../parts/badge.js';
import { type Form, FormButton, LineField, SecretField } from '../parts/dialog.js';
import { Prose } from '../parts/inline.js';
import { Empty, Pending, Table } from '../parts/layout.js';
import { call } from '../service/call.js';
import { useQuery } from '../service/use-query.js';
import { useViewer } from '../viewer.js';
import { wordsOf } from './people-forms.js';
import { given } from './secret-forms.js';

const SET_FORM: Form = {
  title: 'Set a webhook',
  verb: 'Save',
  fields: (
    <>
      <p>It gets the trail's events from now on, signed and in order. A webhook of the same name is replaced.</p>
      <LineField name="name" label="Name" />
      <LineField name="url" label="URL" />
      <SecretField name="secret" label="Key of the signature, of 16 or more characters" />
      <LineField name="kinds" label="Only these kinds of event, with spaces between" optional />
      <LineField name="project" label="Only this project" optional />
    </>
  ),
  send: ({ name = '', url = '', secret = '', kinds, project }) =>
    call('set_webhook', {
      name: name.trim(),
      webhook: { url: url.trim(), secret, kinds: given(kinds) ? wordsOf(kinds) : undefined, project: given(project) },
    }),
};

function removeForm(name: string): Form {
  return {
    title: `Remove the webhook ${name}`,
    verb: 'Remove the webhook',
    danger: true,
    fields: <p>It will not get the events that it has yet to take.</p>,
    send: () => call('set_webhook', { name, webhook: null }),
  };
}

function WebhookList(): VNode {
  const query = useQuery('list_webhooks', {});
  if (!query.data) return <Pending query={query} />;
  const { webhooks } = query.data;
  return (
    <>
      <div class="actions">
        <FormButton form={SET_FORM}>Set a webhook</FormButton>
      </div>
      {webhooks.length === 0 ? (
        <Empty icon="dot" title="There is no webhook">
          <p>A webhook tells your own automation of each event, such as a landing.</p>
        </Empty>
      ) : (
        <div class="card flush">
          <Table label="Webhooks" columns={['Webhook', 'Host', 'Kinds', 'Project', 'State', '']}>
            {webhooks.map(({ name, host, kinds, project, failure }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>{host}</td>
                <td>{kinds?.join(', ') ?? <span class="soft">all</span>}</td>
                <td>{project ?? <span class="soft">all</span>}</td>
                <td>
                  <Badge tone={failure ? 'bad' : 'good'}>{failure ? 'failing' : 'ok'}</Badge>
                  {failure && <Prose text={failure} />}
                </td>
                <td>
                  <FormButton class="small" form={removeForm(name)}>
                    Remove
                  </FormButton>
                </td>
              </tr>
            ))}
          </Table>
        </div>
      )}
    </>
  );
}

export function Webhooks(): VNode {
  return useViewer().admin ? <WebhookList /> : <p class="soft">Only an administrator sees the webhooks.</p>;
}
