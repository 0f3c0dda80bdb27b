import { oneLine } from '../../protocol/plain-text.js';
import type { DecisionView } from '../../protocol/views.js';
import { ChoiceField, type Form, reasonForm, TextField } from '../parts/dialog.js';
import { call } from '../service/call.js';

export function refuseForm({ id, options, raisedBy, recommendation }: DecisionView): Form {
  const others = options
    .filter((option) => !option.authorizes)
    .toSorted((one, other) => Number(other.key === recommendation) - Number(one.key === recommendation));
  const fields = (
    <>
      <p>Nothing is authorized, and {raisedBy} is told.</p>
      {others.length > 1 && (
        <ChoiceField
          name="choice"
          label="Answer"
          options={others.map(({ key, label }) => [key, oneLine(`${key}: ${label}`)])}
        />
      )}
      <TextField name="reason" label="Reason" optional />
    </>
  );
  return {
    title: `Refuse ${id}`,
    verb: 'Refuse',
    danger: true,
    fields,
    send: ({ choice = others[0]?.key ?? '', reason }) =>
      call('resolve_decision', { decision: id, choice, reason: reason?.trim() || undefined }),
  };
}

export function revokeForm({ id, raisedBy }: DecisionView): Form {
  return reasonForm(
    { title: `Revoke ${id}`, verb: 'Revoke', danger: true, explains: `${raisedBy} will no longer be able to use it.` },
    (reason) => call('revoke_decision', { decision: id, reason }),
  );
}
