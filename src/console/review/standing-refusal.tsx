import type { VNode } from 'preact';
import type { TaskView } from '../../protocol/views.js';
import { type Form, TextField } from '../parts/dialog.js';
import { Prose } from '../parts/inline.js';
import { Banner } from '../parts/layout.js';

type Refused = NonNullable<TaskView['standingRefusal']>;

function RefusalBanner({ refusal: { by, decision, reason } }: { refusal: Refused }): VNode {
  return (
    <Banner tone="bad" title={`${by} said no to ${decision}`}>
      <Prose text={reason ?? 'No reason was given.'} />
    </Banner>
  );
}

export function StandingRefusal({ task, candidate }: { task: TaskView; candidate: string }): VNode | null {
  return task.candidate === candidate && task.standingRefusal ? <RefusalBanner refusal={task.standingRefusal} /> : null;
}

/** It names the refusal that it shows, so one that comes later is not overridden unseen. */
export function overrideForm(
  candidate: string,
  refusal: Refused,
  approve: (overriding: { override: string; reason: string }) => Promise<unknown>,
): Form {
  return {
    title: `Approve ${candidate} against a refusal`,
    verb: 'Override and approve',
    danger: true,
    fields: (
      <>
        <RefusalBanner refusal={refusal} />
        <p>{refusal.by} is told, and your name and reason go into the trail.</p>
        <TextField name="reason" label="Reason" />
      </>
    ),
    send: ({ reason = '' }) => approve({ override: refusal.decision, reason: reason.trim() }),
  };
}
