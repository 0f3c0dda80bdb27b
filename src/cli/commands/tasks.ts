import { type Command, Option } from 'commander';
import type { Output, Request } from '../../protocol/client.js';
import { command, decisionOption, integer, type UsingDecision, type Waiting, withWait } from '../command.js';
import { type Lines, listing, show } from '../output.js';
import { wholeOf } from '../paging.js';
import { withProgress } from '../progress.js';
import { call, perform } from '../service.js';
import { taskLines, taskState } from '../views/task.js';

type WithReason = UsingDecision & { reason: string };

function listLines({ tasks }: Output<'list_tasks'>): Lines {
  const rows = tasks.map((task) => [
    task.candidate ?? task.task,
    `${task.project}:${task.into}`,
    taskState(task),
    task.assignee,
    task.waitingOn.join(', '),
    task.title,
    task.reason,
  ]);
  const why = tasks.some(({ reason }) => reason) ? ['WHY'] : [];
  return listing(['TASK', 'INTO', 'STATE', 'ASSIGNEE', 'WAITING ON', 'TITLE', ...why], rows, 'There is no such task.');
}

function registerReading(tasks: Command): void {
  withWait(
    command(tasks, 'show <task>', 'Show a task, whom it waits on and what to do next', 'task show T-1'),
    'once the task waits on you, ends or moves on',
  ).action(async (task: string, options: Waiting) => {
    const answer = call('show_task', { task, ...options });
    show(await (options.wait ? withProgress(answer, () => `Waiting for news of ${task}`) : answer), taskLines);
  });

  command(
    tasks,
    'list',
    'List or search tasks, newest first',
    'task list --project app --state all',
    "task list --state landed --query 'login form' --author coder --since 1w",
  )
    .option('--project <name>', 'only of this project')
    .addOption(
      new Option('--state <state>', 'which tasks').choices(['open', 'landed', 'closed', 'all']).default('open'),
    )
    .option('--assignee <instance>', 'only those of this instance')
    .option('--query <words>', 'only those whose title has all of these words, or the one with this id')
    .option('--author <instance>', 'only those that this instance wrote')
    .option(
      '--since <start>',
      'ended, or else opened, from then on: a day such as 2030-01-31, a time, or a span such as 12h',
    )
    .option('--until <end>', 'ended, or else opened, up to then')
    .action(async (options: Request<'list_tasks'>) =>
      show(await wholeOf(['tasks'], (cursor) => call('list_tasks', { ...options, limit: 500, cursor })), listLines),
    );
}

function registerWriting(tasks: Command): void {
  const verb = (usage: string, description: string, example: string): Command =>
    command(tasks, usage, description, `task ${example}`).addOption(decisionOption());

  verb('create <project> <title>', 'Open a task', "create app 'Fix the login form' --assignee coder")
    .option('--scope <text>', 'what is to be done')
    .option('--into <branch>', 'the protected branch that it is aimed at')
    .option('--assignee <instance>', 'who does it')
    .option('--priority <n>', 'higher lands first', integer)
    .action((project: string, title: string, options: Omit<Request<'task_create'>, 'project' | 'title'>) =>
      perform('task_create', { project, title, ...options }, taskLines),
    );

  verb('close <task>', 'Close a task without landing it', "close T-1 --reason 'done in T-4'")
    .requiredOption('--reason <text>', 'why')
    .action((task: string, options: WithReason) => perform('task_close', { task, ...options }, taskLines));

  verb('reassign <task> <instance>', 'Give a task and its branch to another instance', 'reassign T-1 coder-2').action(
    (task: string, to: string, options: UsingDecision) => perform('task_reassign', { task, to, ...options }, taskLines),
  );

  verb('priority <task>', "Change a task's place in the queue", 'priority T-1 10')
    .argument('<priority>', 'higher lands first; tasks start at 0', integer)
    .action((task: string, priority: number, options: UsingDecision) =>
      perform('task_priority', { task, priority, ...options }, taskLines),
    );

  verb('hold <task>', 'Keep a task from landing', "hold T-1 --reason 'after the release'")
    .requiredOption('--reason <text>', 'why')
    .action((task: string, options: WithReason) => perform('task_hold', { task, ...options }, taskLines));

  verb('release <task>', 'End the hold on a task', 'release T-1').action((task: string, options: UsingDecision) =>
    perform('task_release', { task, ...options }, taskLines),
  );

  verb('scope <task>', 'Change the title or scope of a task', "scope T-1 --scope 'Only the form'")
    .option('--title <text>', 'the new title')
    .option('--scope <text>', 'what is to be done')
    .action((task: string, options: UsingDecision & { title?: string; scope?: string }, self: Command) => {
      if (options.title === undefined && options.scope === undefined) self.error('error: give --title or --scope');
      return perform('task_scope', { task, ...options }, taskLines);
    });

  verb('update <task> <note>', 'Write the progress note of your task', "update T-1 'Tests are next'").action(
    (task: string, note: string, options: UsingDecision) =>
      perform('task_update', { task, note, ...options }, taskLines),
  );
}

export function register(program: Command): void {
  const tasks = command(program, 'task', 'Show, open and steer tasks', 'task show T-1');
  registerReading(tasks);
  registerWriting(tasks);
}
