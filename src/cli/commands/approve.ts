import type { Command } from 'commander';
import { Unreachable } from '../../protocol/client.js';
import { type CandidateId, normalizeId, type TaskId, taskOf } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import { type Approved, type ApproveOptions, approvedLines, approveOne, untilSettled } from '../approve-one.js';
import { command } from '../command.js';
import { commentOption } from '../comment-option.js';
import { EXIT, reportFailure } from '../failure.js';
import { indent, print, show, table, wantsJson } from '../output.js';
import { call } from '../service.js';
import { taskState } from '../views/task.js';

interface Step {
  /** A task, or one of its rounds. */
  id: string;
  /** With --stack: the task that it stands on. */
  on?: TaskId;
  /** It was not named, but a task that was stands on it. */
  implied?: boolean;
}

type Outcome = { task: TaskId } & (
  | { outcome: 'approved'; result: Approved }
  | { outcome: 'landed' | 'declined' | 'skipped' }
  | { outcome: 'failed'; error: { code: string; message: string } }
);

const taskNamed = (id: string): TaskId => taskOf(normalizeId(id) as CandidateId);

/** Puts each of the named after the open tasks that it stands on, and each task in once. */
async function stacksOf(ids: string[]): Promise<Step[]> {
  const steps: Step[] = [];
  const seen = new Set<TaskId>();
  const visit = async (taskId: TaskId): Promise<void> => {
    if (seen.has(taskId)) return;
    seen.add(taskId);
    const named = ids.find((id) => taskNamed(id) === taskId);
    const task = await call('show_task', { task: taskId });
    if (!named && task.state !== 'open') return;
    const under = task.rounds.at(-1)?.stackedOn;
    if (under) await visit(taskOf(under));
    steps.push({ id: named ?? taskId, on: under ? taskOf(under) : undefined, implied: !named });
  };
  for (const id of ids) await visit(taskNamed(id));
  return steps;
}

function failure(task: TaskId, error: unknown): Outcome {
  if (!(error instanceof Refusal || error instanceof Unreachable)) throw error;
  if (!wantsJson) reportFailure(error);
  const told = error instanceof Refusal ? error.toJSON() : { code: error.code, message: error.message };
  if (error instanceof Unreachable) process.exitCode = EXIT.unreachable;
  return { task, outcome: 'failed', error: told };
}

async function take({ id, on, implied }: Step, options: ApproveOptions, earlier: Outcome[]): Promise<Outcome> {
  const task = taskNamed(id);
  if (earlier.some((under) => under.task === on && !isDone(under))) return { task, outcome: 'skipped' };
  try {
    const result = await approveOne(id, options);
    if (!result) return { task, outcome: 'declined' };
    if (!wantsJson) print(approvedLines(result));
    return { task, outcome: 'approved', result };
  } catch (error) {
    const hasLanded = error instanceof Refusal && error.code === 'task-closed' && error.fields.state === 'landed';
    return implied && hasLanded ? { task, outcome: 'landed' } : failure(task, error);
  } finally {
    if (!wantsJson) process.stdout.write('\n');
  }
}

function isDone({ outcome }: Outcome): boolean {
  return outcome === 'approved' || outcome === 'landed';
}

function wordsFor(ended: Outcome): string {
  switch (ended.outcome) {
    case 'approved': {
      const { task } = ended.result;
      return task.state === 'open' ? `approved. Next: ${oneLine(task.next)}` : `approved, and ${taskState(task)}`;
    }
    case 'landed':
      return 'has landed already';
    case 'declined':
      return 'not approved: you said no';
    case 'skipped':
      return 'not shown, since the task under it is not approved';
    case 'failed':
      return `not approved: ${ended.error.code}`;
  }
}

/** One that is refused or declined stops only those of its stack that stand on it. */
async function approveSeveral(steps: Step[], options: ApproveOptions): Promise<void> {
  const outcomes: Outcome[] = [];
  for (const step of steps) outcomes.push(await take(step, options, outcomes));
  let allLanded = true;
  for (const ended of options.wait ? outcomes : []) {
    if (ended.outcome !== 'approved') continue;
    await untilSettled(ended.result).then(
      (result) => Object.assign(ended, { result }),
      (error: unknown) => failure(ended.task, error),
    );
    allLanded &&= ended.result.task.state === 'landed';
  }
  if (!outcomes.every(isDone) || !allLanded) process.exitCode ||= EXIT.refused;
  show({ tasks: outcomes }, () => ['In all:', indent(table(outcomes.map((ended) => [ended.task, wordsFor(ended)])))]);
}

async function approveSingle(id: string, options: ApproveOptions): Promise<void> {
  const approved = await approveOne(id, options);
  const after = approved && options.wait ? await untilSettled(approved) : approved;
  if (!after || (options.wait && after.task.state !== 'landed')) process.exitCode = EXIT.refused;
  if (after) show(after, () => approvedLines(after, options.wait));
}

async function approve(ids: [string, ...string[]], options: ApproveOptions, self: Command): Promise<void> {
  if (ids.length === 1 && !options.stack) return approveSingle(ids[0], options);
  if (options.comment || options.override) self.error('error: --comment and --override are for one task at a time');
  const twice = ids.map(taskNamed).find((task, index, all) => all.indexOf(task) < index);
  if (twice) self.error(`error: ${oneLine(twice)} is named twice`);
  await approveSeveral(options.stack ? await stacksOf(ids) : ids.map((id) => ({ id })), options);
}

export function register(program: Command): void {
  command(
    program,
    'approve <tasks...>',
    'As a person: read each change, then approve it and its merge decision',
    'approve T-1',
    'approve T-1 T-2',
    'approve --stack T-3',
  )
    .option('--stack', 'also the open tasks that each one stands on, lowest first')
    .option('-y, --yes', 'do not ask first, even at a terminal')
    .option('--wait', 'follow each task until it lands, and exit 1 if one does not')
    .option('--reason <text>', 'what you checked')
    .addOption(commentOption())
    .option('--waive-gate <reason>', 'land it without the gate')
    .option('--override <decision>', "override someone else's refusal, who is told; needs --reason")
    .action(approve);
}
