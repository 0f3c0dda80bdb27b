import type { VNode } from 'preact';
import { printable } from '../../protocol/plain-text.js';
import { ChoiceField, type Form, FormButton, TextField } from '../parts/dialog.js';
import { Commit } from '../parts/inline.js';
import { call } from '../service/call.js';
import { useQuery } from '../service/use-query.js';
import { useViewer } from '../viewer.js';

export function ReconcileButton({ project, branch }: { project: string; branch: string }): VNode | null {
  const sighting = { subject: `${project}:${branch}`, kind: 'branch.drifted', newestFirst: true, limit: 1 };
  const drift = useQuery('read_trail', useViewer().admin ? sighting : null).data?.events[0]?.body;
  if (!drift) return null;
  const { recorded, found } = drift as Record<string, string | null>;
  const form: Form = {
    title: `Reconcile ${printable(branch)} of ${project}`,
    verb: 'Reconcile',
    danger: true,
    fields: (
      <>
        <p>The branch was moved outside Landgate. Nothing lands on it until you choose.</p>
        <dl class="facts">
          <dt>Recorded tip</dt>
          <dd>{recorded ? <Commit id={recorded} /> : 'none'}</dd>
          <dt>Found at</dt>
          <dd>{found ? <Commit id={found} /> : 'no commit: it was deleted'}</dd>
        </dl>
        <ChoiceField
          name="choice"
          label="What should happen"
          options={[
            ['restore', 'Restore the recorded tip'],
            ...(found ? [['accept', 'Accept the commit that was found'] as [string, string]] : []),
          ]}
        />
        <TextField name="reason" label="Reason" />
      </>
    ),
    // Accepting names the commit that was shown, so the service refuses if the ref has moved again.
    send: ({ choice, reason = '' }) =>
      choice === 'accept' && found
        ? call('reconcile', { project, branch, choice, reason, commit: found })
        : call('reconcile', { project, branch, choice: 'restore', reason }),
  };
  return <FormButton form={form}>Reconcile</FormButton>;
}
