import type { VNode } from 'preact';
import { oneLine } from '../../protocol/plain-text.js';
import type { TaskSummary } from '../../protocol/views.js';
import { stepFocus, useKeys } from '../keys.js';
import { TaskBadge } from '../parts/badge.js';
import { ChoiceField, type Form, FormButton, LineField, TextField } from '../parts/dialog.js';
import { ProjectFilter } from '../parts/filters.js';
import { Ago } from '../parts/inline.js';
import { Empty, More, PageHead, Pending, Tabs } from '../parts/layout.js';
import { go, href, hrefOf } from '../route.js';
import { call } from '../service/call.js';
import { usePaged, useQuery } from '../service/use-query.js';
import { party } from '../wording.js';
import { InstanceField } from './task-controls.js';
import { searchIn, TaskFilters } from './task-filters.js';

const STATES = { open: 'Open', landed: 'Landed', closed: 'Closed', all: 'All' };

function NewTaskButton(): VNode | null {
  const projects = useQuery('list_projects', {}).data?.projects ?? [];
  const form: Form = {
    title: 'New task',
    verb: 'Open the task',
    fields: (
      <>
        <LineField name="title" label="Title" />
        <TextField name="scope" label="What is to be done" optional />
        <ChoiceField name="project" label="Project" options={projects.map(({ name }) => [name, name])} />
        <InstanceField name="assignee" label="Assignee" />
      </>
    ),
    send: async ({ project = '', title = '', scope, assignee }) => {
      const { task } = await call('task_create', { project, title, scope: scope?.trim() || undefined, assignee });
      go(hrefOf(task));
    },
  };
  return projects.length > 0 ? <FormButton form={form}>New task</FormButton> : null;
}

function TaskRow({ task }: { task: TaskSummary }): VNode {
  return (
    <li>
      <div class="grow">
        <a class="row-link" href={hrefOf(task.task)}>
          {oneLine(task.title)}
        </a>
        <div class="meta">
          <span>{task.candidate ?? task.task}</span>
          <span>{task.project}</span>
          {task.authors.length > 0 && <span>by {task.authors.join(', ')}</span>}
          {task.assignee && !task.authors.includes(task.assignee) && <span>assigned to {task.assignee}</span>}
          <Ago at={task.endedAt ?? task.openedAt} />
          {task.priority !== 0 && <span>priority {task.priority}</span>}
          {task.reason && <span>{oneLine(task.reason)}</span>}
        </div>
      </div>
      <div class="standing">
        <TaskBadge task={task} />
        {task.waitingOn.length > 0 && <span class="soft">waits on {task.waitingOn.map(party).join(', ')}</span>}
      </div>
    </li>
  );
}

function NoTasks({ state, query }: { state: keyof typeof STATES; query: URLSearchParams }): VNode {
  const tasks = state === 'all' ? 'tasks' : `${state} tasks`;
  return Object.values(searchIn(query)).some(Boolean) ? (
    <Empty icon="tasks" title={`No ${tasks} match`}>
      <div class="actions">
        {state !== 'all' && (
          <a class="button" href={href('tasks', { ...Object.fromEntries(query), state: 'all' })}>
            Search all tasks
          </a>
        )}
        <a class="button" href={href('tasks', { state })}>
          Clear the filters
        </a>
      </div>
    </Empty>
  ) : (
    <Empty icon="tasks" title={`No ${tasks}`}>
      <p>A task opens when you make one here, or when an agent runs this in its checkout.</p>
      <pre class="command">landgate submit</pre>
    </Empty>
  );
}

export function TaskListPage({ query }: { query: URLSearchParams }): VNode {
  const state = (query.get('state') ?? 'open') as keyof typeof STATES;
  const project = query.get('project') ?? undefined;
  const tasks = usePaged(`tasks ${query}`, async (cursor, signal) => {
    const page = await call('list_tasks', { ...searchIn(query), state, project, cursor }, signal);
    return { items: page.tasks, cursor: page.cursor };
  });
  const stops = (): NodeListOf<HTMLElement> => document.querySelectorAll('.row-link');
  useKeys({ j: () => stepFocus(stops(), 1), k: () => stepFocus(stops(), -1) });
  const tabs = Object.entries(STATES).map(([key, name]) => ({
    name,
    to: href('tasks', { ...Object.fromEntries(query), state: key }),
    current: key === state,
  }));
  return (
    <div class="narrow">
      <PageHead title="Tasks" actions={[<ProjectFilter />, <NewTaskButton />]} />
      <Tabs label="State" tabs={tabs} />
      <TaskFilters address={query} />
      {!tasks.data && <Pending query={tasks} />}
      {tasks.data?.length === 0 && <NoTasks state={state} query={query} />}
      <ul class="rows">
        {tasks.data?.map((task) => (
          <TaskRow key={task.task} task={task} />
        ))}
      </ul>
      <More onClick={tasks.more} />
    </div>
  );
}
