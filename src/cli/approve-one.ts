import type { Output } from '../protocol/client.js';
import { type CandidateId, HUMAN, normalizeId, taskOf } from '../protocol/ids.js';
import { oneLine } from '../protocol/plain-text.js';
import type { TaskView } from '../protocol/views.js';
import type { VerdictOptions } from './comment-option.js';
import { type Lines, note, print, wantsJson } from './output.js';
import { withProgress } from './progress.js';
import { latestRound, readDiff } from './read-candidate.js';
import { call } from './service.js';
import { decisionLines } from './views/decision.js';
import { printDiff } from './views/diff.js';
import { flagLines } from './views/flags.js';
import { taskLines } from './views/task.js';

export interface ApproveOptions extends VerdictOptions {
  waiveGate?: string;
  override?: string;
  yes?: boolean;
  wait?: boolean;
  stack?: boolean;
}

export type Approved = Output<'approve_task'>;

/** Follows a task for as long as it is on its way with nobody's help. */
export async function untilSettled(approved: Approved): Promise<Approved> {
  const person = approved.verdict.instance;
  const isUnderWay = ({ stage, waitingOn }: TaskView): boolean =>
    ['raise', 'land', 'queue'].includes(stage) && !waitingOn.includes(HUMAN) && !waitingOn.includes(person);
  let latest = approved.task;
  const follow = async (): Promise<Approved> => {
    while (isUnderWay(latest)) {
      // The bound covers a change of stage between two calls.
      latest = await call('show_task', { task: latest.task, wait: true, waitSeconds: 2 });
    }
    return { ...approved, task: latest };
  };
  return withProgress(
    follow(),
    () => `${latest.task} is at ${latest.stage}, waiting on ${latest.waitingOn.join(', ')}`,
  );
}

async function confirmed(question: string): Promise<boolean> {
  const { ask } = await import('./ask.js');
  return /^y(es)?$/i.test(await ask(`${question} [y/N] `));
}

/** Shows a task or one of its rounds, asks, and approves the round that was shown. Gives nothing if the answer is no. */
export async function approveOne(id: string, options: ApproveOptions): Promise<Approved | undefined> {
  const named = normalizeId(id) as CandidateId;
  const task = await call('show_task', { task: taskOf(named) });
  const candidate = named.includes('/') ? named : latestRound(task);
  const latest = task.decision && (await call('show_decision', { decision: task.decision }));
  const decision = latest?.state === 'open' && latest.candidate === candidate ? latest : undefined;
  if (!wantsJson) {
    print([taskLines(task), decision && ['', decisionLines({ ...decision, verdicts: [], flags: [], openChecks: [] })]]);
    process.stdout.write('\n');
    printDiff(await readDiff({ candidate }));
    const no = options.override && task.standingRefusal;
    // The diff has pushed the top of the page out of sight.
    const caution = decision?.caution ?? (task.stage === 'refused' ? task.reason : null);
    const plain = caution ? `${oneLine(caution)} Approve ${candidate} all the same?` : `Approve ${candidate}?`;
    const question = no ? `Override the refusal of ${no.by}, and approve ${candidate}?` : plain;
    if (task.flags.length > 0) print(['', flagLines({ flags: task.flags }, 'brief')]);
    if (process.stdin.isTTY && !options.yes && !(await confirmed(question))) {
      note(`${candidate} is not approved.`);
      return undefined;
    }
  }
  const { reason, comment: comments, waiveGate, override } = options;
  return call('approve_task', { candidate, decision: decision?.id, reason, comments, waiveGate, override });
}

export function approvedLines({ verdict, decision, task }: Approved, waited?: boolean): Lines {
  return [
    `You approved ${verdict.candidate}${decision ? ` and ${decision.id}` : ''}.`,
    waited ? taskLines(task) : `Next: ${oneLine(task.next)}`,
  ];
}
