import type { VNode } from 'preact';
import type { TaskView } from '../../protocol/views.js';
import { ActButton } from '../parts/act.js';
import { ChoiceField, type Form, FormButton, NumberField, reasonForm } from '../parts/dialog.js';
import { call } from '../service/call.js';
import { useQuery } from '../service/use-query.js';

export function holdForm(task: string): Form {
  return reasonForm(
    {
      title: `Hold ${task}`,
      verb: 'Hold',
      explains: 'It leaves the queue and does not land until it is released. Its approval stays.',
    },
    (reason) => call('task_hold', { task, reason }),
  );
}

export function priorityForm(task: string, current: number): Form {
  return {
    title: `Priority of ${task}`,
    verb: 'Set priority',
    fields: <NumberField name="priority" label="Higher lands first; tasks start at 0" initial={String(current)} />,
    send: ({ priority }) => call('task_priority', { task, priority: Number(priority) }),
  };
}

export function InstanceField({ name, label }: { name: string; label: string }): VNode {
  const instances = useQuery('list_instances', {}).data?.instances ?? [];
  const options = instances
    .toSorted((one, other) => Number(other.inUse) - Number(one.inUse))
    .map(({ name, inUse }): [string, string] => [name, inUse ? name : `${name} (not in use)`]);
  return <ChoiceField name={name} label={label} options={[['', 'Choose an instance'], ...options]} />;
}

export function TaskControls({ task: view }: { task: TaskView }): VNode {
  const { task } = view;
  const reassignForm: Form = {
    title: `Reassign ${task}`,
    verb: 'Reassign',
    fields: <InstanceField name="to" label="Give the task and its branch to" />,
    send: ({ to = '' }) => call('task_reassign', { task, to }),
  };
  const closeForm = reasonForm(
    {
      title: `Close ${task}`,
      verb: 'Close the task',
      danger: true,
      explains: 'It will not land, and its merge decision becomes void.',
    },
    (reason) => call('task_close', { task, reason }),
  );
  return (
    <>
      {view.held ? (
        <ActButton act={() => call('task_release', { task })}>Release</ActButton>
      ) : (
        <FormButton form={holdForm(task)}>Hold</FormButton>
      )}
      <FormButton form={priorityForm(task, view.priority)}>Priority</FormButton>
      <FormButton form={reassignForm}>Reassign</FormButton>
      <FormButton form={closeForm}>Close</FormButton>
    </>
  );
}
