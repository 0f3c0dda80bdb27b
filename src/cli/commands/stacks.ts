import type { Command } from 'commander';
import type { RestackOptions } from '../../client/restack.js';
import type { StartOptions } from '../../client/start-task.js';
import { shortCommit } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { command } from '../command.js';
import { EXIT } from '../failure.js';
import { indent, note, show } from '../output.js';
import { withProgress } from '../progress.js';
import { call, caller } from '../service.js';

async function start(task: string | undefined, flags: Omit<StartOptions, 'connection'>): Promise<void> {
  const { startTask } = await import('../../client/start-task.js');
  const started = await startTask(call, process.cwd(), { ...flags, task, connection: caller() });
  show(started, ({ branch, commit, task: id, title, carried, conflicts, next }) => [
    `On ${oneLine(branch)} at ${shortCommit(commit)}${id ? `, for ${id}: ${oneLine(title ?? '')}` : '.'}`,
    carried.length > 0 && ['These uncommitted changes came along:', indent(carried.map(oneLine))],
    conflicts.length > 0 && ['These files conflict:', indent(conflicts.map(oneLine))],
    oneLine(next),
  ]);
  note(started.pruned.map((branch) => `Deleted ${oneLine(branch)}, which held nothing that has not landed.`));
}

async function restackTasks(task: string | undefined, flags: Omit<RestackOptions, 'connection'>): Promise<void> {
  const { restack } = await import('../../client/restack.js');
  const work = restack(call, process.cwd(), { ...flags, task, connection: caller() });
  const restacked = await withProgress(work, () => 'Restacking');
  show(restacked, ({ submitted, branch, conflicts, next }) => [
    submitted.length > 0 && `Submitted ${submitted.join(', ')}.`,
    conflicts.length > 0 && [`Conflicts on ${oneLine(branch ?? '')}:`, indent(conflicts.map(oneLine))],
    next,
  ]);
  if (restacked.state === 'conflicts') process.exitCode = EXIT.refused;
}

export function register(program: Command): void {
  command(
    program,
    'start [task]',
    "Go to a fresh branch from the tip, or back to a task's branch",
    'start',
    'start T-1',
  )
    .option('-m, --message <text>', 'first commit every change on the branch that you leave, with this message')
    .option('--into <branch>', "the protected branch to start from (default: the task's, or the project's first)")
    .option('--project <name>', 'the project, if the checkout does not say')
    .action(start);

  command(
    program,
    'restack [task]',
    'Replay and submit stacked tasks whose base has changed; on conflicts, leave markers and exit 1',
    'restack',
  )
    .option('-m, --message <text>', 'first commit every change, with this message')
    .option('--project <name>', 'the project, if the checkout does not say')
    .action(restackTasks);
}
