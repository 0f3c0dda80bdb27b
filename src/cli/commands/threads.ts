import type { Command } from 'commander';
import { command, decisionOption, type UsingDecision } from '../command.js';
import { commentOption, type VerdictOptions } from '../comment-option.js';
import { perform } from '../service.js';
import { followedLines, threadLines } from '../views/thread.js';

function turn(resolved: boolean): (thread: string, body: string | undefined, options: UsingDecision) => Promise<void> {
  return (thread, body, options) => perform('answer_thread', { thread, body, resolved, ...options }, threadLines);
}

export function register(program: Command): void {
  const threads = command(program, 'thread', 'Discuss the lines of a change', 'thread list T-1');

  command(threads, 'list <candidate>', 'List the open threads, and where their lines are now', 'thread list T-1')
    .option('--all', 'the resolved ones too')
    .action((candidate: string, { all }: { all?: boolean }) =>
      perform('list_threads', { candidate, all }, (found) =>
        found.threads.length > 0
          ? found.threads.map((thread) => followedLines(thread, found.candidate))
          : `${found.candidate} has no ${all ? '' : 'open '}thread.`,
      ),
    );

  command(
    threads,
    'start <candidate>',
    'Comment on files or lines, with no verdict',
    "thread start T-1/1 --comment 'src/login.ts:12: Can this be null?'",
  )
    .addOption(commentOption().makeOptionMandatory())
    .addOption(decisionOption())
    .action((candidate: string, { comment: comments = [], decision }: VerdictOptions) =>
      perform('start_threads', { candidate, comments, decision }, (started) =>
        started.threads.map((thread) => threadLines(thread)),
      ),
    );

  command(threads, 'reply <thread> <text>', 'Reply in a thread', "thread reply C-1 'Only before the first login'")
    .addOption(decisionOption())
    .action((thread: string, body: string, options: UsingDecision) =>
      perform('answer_thread', { thread, body, ...options }, threadLines),
    );

  command(threads, 'resolve <thread> [text]', 'Mark a thread as dealt with', "thread resolve C-1 'Mended in T-1/2'")
    .addOption(decisionOption())
    .action(turn(true));

  command(threads, 'reopen <thread> [text]', 'Open a resolved thread again', "thread reopen C-1 'It still fails'")
    .addOption(decisionOption())
    .action(turn(false));
}
