import type { VNode } from 'preact';
import type { Output } from '../../protocol/operations/operations.js';
import { printable } from '../../protocol/plain-text.js';
import { ActButton } from '../parts/act.js';
import { ChoiceField, type Form, openForm, TextField } from '../parts/dialog.js';
import { Commit } from '../parts/inline.js';
import { call } from '../service/call.js';
import { useViewer } from '../viewer.js';

function reconcileForm({ project, branch, tip, found }: Output<'show_branch'>): Form {
  return {
    title: `Reconcile ${printable(branch)} of ${project}`,
    verb: 'Reconcile',
    danger: true,
    fields: (
      <>
        <p>The branch was moved outside Landgate. Nothing lands on it until you choose.</p>
        <dl class="facts">
          <dt>Recorded tip</dt>
          <dd>{tip ? <Commit id={tip} /> : 'none'}</dd>
          <dt>Now at</dt>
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
}

/** The ref is read at the click: it may have moved again since the drift was noticed. */
export function ReconcileButton(of: { project: string; branch: string }): VNode | null {
  if (!useViewer().admin) return null;
  return <ActButton act={async () => openForm(reconcileForm(await call('show_branch', of)))}>Reconcile</ActButton>;
}
