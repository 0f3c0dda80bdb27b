import type { Output } from '../../protocol/operations/operations.js';
import { type Form, LineField, openForm } from '../parts/dialog.js';
import { call } from '../service/call.js';

export const WHEN = 'a span such as 30d, or a day';

export function given(value: string | undefined): string | undefined {
  return value?.trim() || undefined;
}

function showOnce(title: string, says: string, secret: string): void {
  const fields = (
    <>
      <p>{says}</p>
      <label class="field">
        Copy it now: it is not shown again
        <input readOnly value={secret} onFocus={(event) => event.currentTarget.select()} />
      </label>
    </>
  );
  openForm({ title, fields });
}

export function showInvitation({ instance, url, expiresAt }: Output<'create_invitation'>): void {
  const until = new Date(expiresAt).toLocaleString();
  showOnce(
    `The link for ${instance}`,
    `It works once, until ${until}: in a browser, or pasted into landgate login.`,
    url,
  );
}

export function linkForm(instance: string): Form {
  return {
    title: `A new link for ${instance}`,
    verb: 'Make the link',
    fields: (
      <>
        <p>It lets one more browser or terminal in as {instance}. An earlier link that is unused stops working.</p>
        <LineField name="accessUntil" label={`Access ends: ${WHEN}`} optional />
      </>
    ),
    send: async ({ accessUntil }) =>
      showInvitation(await call('create_invitation', { instance, accessUntil: given(accessUntil) })),
  };
}

export function tokenForm(instance: string): Form {
  return {
    title: `A new token for ${instance}`,
    verb: 'Make the token',
    fields: (
      <>
        <LineField name="label" label="What it is for" optional />
        <LineField name="expires" label={`Expires: ${WHEN}`} optional />
      </>
    ),
    send: async ({ label, expires }) => {
      const { id, token } = await call('create_token', { instance, label: given(label), expires: given(expires) });
      showOnce(`${id}, a token for ${instance}`, 'Use it as LANDGATE_TOKEN.', token);
    },
  };
}
