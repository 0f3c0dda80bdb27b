import type { VNode } from 'preact';
import { printable } from '../../protocol/plain-text.js';
import { ChoiceField, type Form, FormButton, TextField } from '../parts/dialog.js';
import { Commit } from '../parts/inline.js';
import { call } from '../service/call.js';

interface ReconcileProps {
  project: string;
  branch: string;
  /** Where the ref was seen. If it moves again before the form is sent, the service refuses. */
  found?: string;
}

export function ReconcileButton({ project, branch, found }: ReconcileProps): VNode {
  const form: Form = {
    title: `Reconcile ${printable(branch)} of ${project}`,
    verb: 'Reconcile',
    danger: true,
    fields: (
      <>
        <p>
          The branch was moved outside Landgate
          {found && (
            <>
              , to <Commit id={found} />
            </>
          )}
          . Nothing lands on it until you choose.
        </p>
        <ChoiceField
          name="choice"
          label="What should happen"
          options={[
            ['restore', 'Restore the recorded tip'],
            ['accept', 'Accept the branch as it is now'],
          ]}
        />
        <TextField name="reason" label="Reason" />
      </>
    ),
    send: ({ choice, reason = '' }) =>
      call('reconcile', { project, branch, choice: choice as 'accept' | 'restore', reason, commit: found }),
  };
  return <FormButton form={form}>Reconcile</FormButton>;
}
