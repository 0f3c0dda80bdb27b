import type { Command } from 'commander';
import { type CandidateId, HUMAN, normalizeId, taskOf } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { TaskView } from '../../protocol/views.js';
import { command } from '../command.js';
import { commentOption, type VerdictOptions } from '../comment-option.js';
import { EXIT } from '../failure.js';
import { note, print, show, wantsJson } from '../output.js';
import { withProgress } from '../progress.js';
import { latestRound, readDiff } from '../read-candidate.js';
import { call } from '../service.js';
import { decisionLines } from '../views/decision.js';
import { printDiff } from '../views/diff.js';
import { taskLines } from '../views/task.js';

/** Follows a task for as long as it is on its way with nobody's help. */
async function untilSettled(task: TaskView, person: string): Promise<TaskView> {
  const isUnderWay = ({ stage, waitingOn }: TaskView): boolean =>
    ['raise', 'land', 'queue'].includes(stage) && !waitingOn.includes(HUMAN) && !waitingOn.includes(person);
  let latest = task;
  const follow = async (): Promise<TaskView> => {
    while (isUnderWay(latest)) {
      // The bound covers a change of stage between two calls.
      latest = await call('show_task', { task: task.task, wait: true, waitSeconds: 2 });
    }
    return latest;
  };
  return withProgress(follow(), () => `${task.task} is at ${latest.stage}, waiting on ${latest.waitingOn.join(', ')}`);
}

async function confirmed(question: string): Promise<boolean> {
  const { ask } = await import('../ask.js');
  return /^y(es)?$/i.test(await ask(`${question} [y/N] `));
}

async function approve(
  id: string,
  options: VerdictOptions & { waiveGate?: string; override?: string; yes?: boolean; wait?: boolean },
): Promise<void> {
  const named = normalizeId(id) as CandidateId;
  const task = await call('show_task', { task: taskOf(named) });
  const candidate = named.includes('/') ? named : latestRound(task);
  const latest = task.decision && (await call('show_decision', { decision: task.decision }));
  const decision = latest?.state === 'open' && latest.candidate === candidate ? latest : undefined;
  if (!wantsJson) {
    print([taskLines(task), decision && ['', decisionLines({ ...decision, verdicts: [] })]]);
    process.stdout.write('\n');
    printDiff(await readDiff({ candidate }));
    const no = options.override && task.standingRefusal;
    const question = no ? `Override the refusal of ${no.by}, and approve ${candidate}?` : `Approve ${candidate}?`;
    if (process.stdin.isTTY && !options.yes && !(await confirmed(question))) {
      note(`${candidate} is not approved.`);
      process.exitCode = EXIT.refused;
      return;
    }
  }

  const { reason, comment: comments, waiveGate, override } = options;
  const approved = await call('approve_task', {
    candidate,
    decision: decision?.id,
    reason,
    comments,
    waiveGate,
    override,
  });
  const after = options.wait ? await untilSettled(approved.task, approved.verdict.instance) : approved.task;
  if (options.wait && after.state !== 'landed') process.exitCode = EXIT.refused;
  show({ ...approved, task: after }, () => [
    `You approved ${candidate}${approved.decision ? ` and ${approved.decision.id}` : ''}.`,
    options.wait ? taskLines(after) : `Next: ${oneLine(after.next)}`,
  ]);
}

export function register(program: Command): void {
  command(
    program,
    'approve <task>',
    'As a person: read the change, then approve it and its merge decision',
    'approve T-1',
  )
    .option('-y, --yes', 'do not ask first, even at a terminal')
    .option('--wait', 'follow the task until it lands, and exit 1 if it does not')
    .option('--reason <text>', 'what you checked')
    .addOption(commentOption())
    .option('--waive-gate <reason>', 'land it without the gate')
    .option('--override <decision>', "override someone else's refusal, who is told; needs --reason")
    .action(approve);
}
