import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Output } from '../../protocol/operations/operations.js';
import { oneLine } from '../../protocol/plain-text.js';
import { tokenState } from '../../protocol/token-state.js';
import { Badge } from '../parts/badge.js';
import { type Form, FormButton } from '../parts/dialog.js';
import { Ago } from '../parts/inline.js';
import { Pending, Select, Table } from '../parts/layout.js';
import { call } from '../service/call.js';
import { useQuery } from '../service/use-query.js';

type Token = Output<'revoke_token'>;

const SHOWN_ENDED = 200;

function revokeForm({ id, instance }: Token): Form {
  return {
    title: `Revoke ${id} of ${instance}`,
    verb: 'Revoke',
    danger: true,
    fields: <p>It stops working now, and so does every session that was made from it.</p>,
    send: () => call('revoke_token', { id }),
  };
}

export function TokenTable({ tokens, revocable }: { tokens: Token[]; revocable?: boolean }): VNode {
  const columns = ['Token', 'Instance', 'Label', 'Made', 'Last used', 'Expires', ...(revocable ? [''] : [])];
  return (
    <Table label="Tokens" columns={columns}>
      {tokens.map((token) => {
        const { id, instance, label, project, createdBy, createdAt, lastUsedAt, expiresAt } = token;
        const state = tokenState(token);
        return (
          <tr key={id}>
            <th scope="row">
              {id} {state !== 'live' && <Badge tone="plain">{state}</Badge>}
            </th>
            <td>{instance}</td>
            <td>{oneLine(project ? `attach key of ${project}: ${label}` : (label ?? ''))}</td>
            <td>
              <Ago at={createdAt} /> {createdBy && `by ${createdBy}`}
            </td>
            <td>{lastUsedAt ? <Ago at={lastUsedAt} /> : <span class="soft">–</span>}</td>
            <td>{expiresAt ? new Date(expiresAt).toLocaleString() : <span class="soft">never</span>}</td>
            {revocable && (
              <td>
                <FormButton class="small" form={revokeForm(token)}>
                  Revoke
                </FormButton>
              </td>
            )}
          </tr>
        );
      })}
    </Table>
  );
}

export function Tokens(): VNode {
  const query = useQuery('list_tokens', {});
  const [shown, setShown] = useState('live');
  if (!query.data) return <Pending query={query} />;
  const live = shown === 'live';
  const tokens = query.data.tokens.filter((token) => (tokenState(token) === 'live') === live).toReversed();
  const options: [string, string][] = [
    ['live', 'Live'],
    ['ended', `Ended, the latest ${SHOWN_ENDED}`],
  ];
  return (
    <>
      <div class="actions">
        <Select label="Show" value={shown} options={options} onPick={setShown} />
      </div>
      <div class="card flush">
        <TokenTable tokens={live ? tokens : tokens.slice(0, SHOWN_ENDED)} revocable={live} />
      </div>
    </>
  );
}
