import type { VNode } from 'preact';
import { printable } from '../../protocol/plain-text.js';
import { ActButton } from '../parts/act.js';
import { Mark } from '../parts/badge.js';
import { type Form, FormButton, LineField, reasonForm, TextField } from '../parts/dialog.js';
import { Ago, IdLink, Prose } from '../parts/inline.js';
import { call } from '../service/call.js';
import type { QueuedBranch } from './chain.js';

export function pauseForm(project: string, branch: string): Form {
  return {
    title: `Pause ${printable(branch)} of ${project}`,
    verb: 'Pause',
    fields: (
      <>
        <p>Nothing lands until you resume it, apart from tasks that a person lets through. The queue is kept.</p>
        <TextField name="reason" label="Reason" optional />
        <LineField name="pattern" label="Branch, or a pattern such as release/*" initial={branch} />
      </>
    ),
    send: ({ pattern = '', reason }) =>
      call('pause_branch', { project, branch: pattern.trim(), reason: reason?.trim() || undefined }),
  };
}

function exemptForm(task: string): Form {
  return reasonForm(
    {
      title: `Let ${task} through the pause`,
      verb: 'Let it through',
      explains: 'It may land while everything else waits. It needs its reviews and the gate as ever.',
    },
    (reason) => call('exempt_task', { task, reason }),
  );
}

/** Who paused the branch and why, and the queued tasks that wait for it. */
export function Pauses({ queued: { project, branch, pauses, chain } }: { queued: QueuedBranch }): VNode {
  const waiting = chain.filter(({ task }) => pauses.some(({ exempt }) => !exempt.some((one) => one.task === task)));
  return (
    <ul class="checks held">
      {pauses.map(({ pattern, by, reason, at, exempt }) => (
        <li key={pattern}>
          <Mark tone="warn" icon="pause" />
          <div class="grow">
            {by} paused <code>{printable(pattern)}</code> <Ago at={at} />
            {reason && <Prose text={reason} />}
            {exempt.map((one) => (
              <div key={one.task} class="soft">
                {one.by} let <IdLink id={one.task} /> through: {printable(one.reason)}
              </div>
            ))}
          </div>
          <ActButton class="small" act={() => call('resume_branch', { project, branch: pattern })}>
            {pattern === branch ? 'Resume' : `Resume ${printable(pattern)}`}
          </ActButton>
        </li>
      ))}
      {waiting.length > 0 && (
        <li>
          <div class="actions">
            {waiting.map(({ task }) => (
              <FormButton key={task} class="small" form={exemptForm(task)}>
                Let {task} through…
              </FormButton>
            ))}
          </div>
        </li>
      )}
    </ul>
  );
}
