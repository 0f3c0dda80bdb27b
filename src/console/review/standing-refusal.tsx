import type { VNode } from 'preact';
import type { TaskView } from '../../protocol/views.js';
import { type Form, TextField } from '../parts/dialog.js';
import { Prose } from '../parts/inline.js';
import { Banner } from '../parts/layout.js';
import { useViewer } from '../viewer.js';

type Refused = NonNullable<TaskView['standingRefusal']>;

function RefusalBanner({ refusal: { by, decision, reason } }: { refusal: Refused }): VNode {
  return (
    <Banner tone="bad" title={`${by} said no to ${decision}`}>
      <Prose text={reason ?? 'No reason was given.'} />
    </Banner>
  );
}

/** One's own refusal needs no override, so it is past once the merge has been raised again. */
export function refusalShown({ standingRefusal: no, decision }: TaskView, viewer: string): Refused | null {
  return no?.by === viewer && no.decision !== decision ? null : no;
}

export function StandingRefusal({ task, candidate }: { task: TaskView; candidate: string }): VNode | null {
  const refusal = refusalShown(task, useViewer().instance);
  return task.candidate === candidate && refusal ? <RefusalBanner refusal={refusal} /> : null;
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
