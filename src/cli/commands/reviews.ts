import type { Command } from 'commander';
import { shortCommit } from '../../protocol/ids.js';
import { command, decisionOption, repeated, type UsingDecision } from '../command.js';
import { commentOption, type VerdictOptions } from '../comment-option.js';
import { note, show } from '../output.js';
import { withProgress } from '../progress.js';
import { call, caller, perform } from '../service.js';
import { taskLines } from '../views/task.js';
import { verdictLines } from '../views/verdict.js';
import { warningLines } from '../views/warnings.js';
import { registerExport } from './review-export.js';
import { registerReading } from './review-reading.js';

async function fetchCandidate(candidate: string): Promise<void> {
  const { fetchReview } = await import('../../client/fetch-review.js');
  const work = fetchReview(call, process.cwd(), { connection: caller(), candidate });
  const fetched = await withProgress(work, () => `Fetching ${candidate}`);
  show(fetched, ({ path }) => path);
  note(`${fetched.candidate} is checked out there. Its change: git diff ${shortCommit(fetched.base)} HEAD`);
}

function giveVerdict(verdict: 'approve' | 'changes'): (candidate: string, options: VerdictOptions) => Promise<void> {
  return (candidate, { comment, ...options }) =>
    perform('give_verdict', { candidate, verdict, comments: comment, ...options }, verdictLines);
}

export function register(program: Command): void {
  const review = command(program, 'review', 'Read a candidate and give a verdict', 'review diff T-1/1');

  command(
    review,
    'fetch <candidate>',
    'Check a candidate out in your workspace, and print its path',
    'review fetch T-1/1',
  ).action(fetchCandidate);

  registerReading(review);
  registerExport(review);

  command(
    review,
    'request <project> <branch>',
    'Submit a branch that is already pushed, from anywhere',
    'review request app fix-login',
  )
    .option('--task <task>', 'the task that it is for')
    .option('--stack', "make it a task of its own, on top of the branch's open task")
    .option('--title <text>', 'for a new task')
    .option('--into <branch>', 'the protected branch to land on')
    .option('--reviewer <instance>', 'whom to ask; may be repeated', repeated)
    .addOption(decisionOption())
    .action(
      async (project: string, branch: string, { reviewer, ...options }: UsingDecision & { reviewer?: string[] }) => {
        const submitted = await call('request_review', { project, branch, reviewers: reviewer, ...options });
        show(submitted, ({ candidate }) => candidate);
        note(warningLines(submitted.warnings));
      },
    );

  command(review, 'approve <candidate>', 'Approve a candidate that you have read', 'review approve T-1/1')
    .option('--reason <text>', 'what you checked')
    .addOption(commentOption())
    .addOption(decisionOption())
    .action(giveVerdict('approve'));

  command(
    review,
    'changes <candidate>',
    'Ask for changes; the task is blocked until you approve',
    "review changes T-1/1 --reason 'No test' --comment 'src/login.ts:12: This may be null'",
  )
    .requiredOption('--reason <text>', 'what must change')
    .addOption(commentOption())
    .addOption(decisionOption())
    .action(giveVerdict('changes'));

  command(
    review,
    'dismiss <task> <reviewer>',
    "Set aside a reviewer's request for changes",
    "review dismiss T-1 reviewer --reason 'Out of scope'",
  )
    .requiredOption('--reason <text>', 'why')
    .action((task: string, reviewer: string, options: { reason: string }) =>
      perform('dismiss_verdict', { task, reviewer, ...options }, taskLines),
    );
}
