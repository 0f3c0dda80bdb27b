import type { VNode } from 'preact';
import type { Output } from '../../protocol/operations/operations.js';
import { printable } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import type { TaskView } from '../../protocol/views.js';
import { ChoiceField, type Form, FormButton, reasonForm } from '../parts/dialog.js';
import { IdLink } from '../parts/inline.js';
import { go, hrefOf } from '../route.js';
import { call } from '../service/call.js';
import { useQuery } from '../service/use-query.js';

/** A conflict opens the task too, and its page says how to mend it. */
async function goToWritten(writing: Promise<Output<'request_review'>>): Promise<void> {
  const { task } = await writing.catch((error: unknown) => {
    if (error instanceof Refusal && error.code === 'merge-conflict' && error.fields.task) return error.fields;
    throw error;
  });
  go(hrefOf(String(task)));
}

function useOtherBranches(project: string, branch: string): [string, string][] {
  const listed = useQuery('list_projects', {}).data?.projects.find(({ name }) => name === project);
  const others = listed?.branches.filter((other) => other.tip && other.branch !== branch) ?? [];
  return others.map((other) => [other.branch, printable(other.branch)]);
}

export function LandedControls({ task: { task, project, into } }: { task: TaskView }): VNode {
  const branches = useOtherBranches(project, into);
  const revertForm = reasonForm(
    {
      title: `Revert ${task}`,
      verb: 'Submit the revert',
      danger: true,
      explains: 'This submits, in your name, a change that undoes it. If a rule landed it, that rule is suspended.',
    },
    (reason) => goToWritten(call('revert_task', { task, reason })),
  );
  const backportForm: Form = {
    title: `Backport ${task}`,
    verb: 'Submit the backport',
    fields: <ChoiceField name="into" label="Submit the same change to" options={branches} />,
    send: ({ into = '' }) => goToWritten(call('backport_task', { task, into })),
  };
  return (
    <>
      {branches.length > 0 && <FormButton form={backportForm}>Backport…</FormButton>}
      <FormButton form={revertForm}>Revert…</FormButton>
    </>
  );
}

export function MergeButton({ project, branch: from }: { project: string; branch: string }): VNode | null {
  const branches = useOtherBranches(project, from);
  const form: Form = {
    title: `Merge ${printable(from)} of ${project}`,
    verb: 'Submit the merge',
    fields: <ChoiceField name="into" label="Submit a merge of it into" options={branches} />,
    send: ({ into = '' }) => goToWritten(call('propose_merge', { project, from, into })),
  };
  return branches.length > 0 ? <FormButton form={form}>Merge into…</FormButton> : null;
}

/** What the task was made from, and what was made from it. */
export function Relations({ task: { task: id, stage, origin, derived } }: { task: TaskView }): VNode {
  return (
    <>
      {origin?.source && (
        <span>
          {origin.kind} of <IdLink id={origin.source} />
        </span>
      )}
      {origin && stage === 'work' && (
        <span>
          to mend it in a checkout: <code>landgate start {id}</code>
        </span>
      )}
      {derived.map(({ task, kind, into, state }) => (
        <span key={task}>
          {kind === 'revert' ? 'revert' : `backport to ${printable(into)}`}: <IdLink id={task} /> ({state})
        </span>
      ))}
    </>
  );
}
