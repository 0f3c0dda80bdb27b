import type { Command } from 'commander';
import type { Output } from '../../protocol/client.js';
import { shortCommit } from '../../protocol/ids.js';
import { command, decisionOption, type UsingDecision } from '../command.js';
import { note, show } from '../output.js';
import { withProgress } from '../progress.js';
import { call } from '../service.js';
import { warningLines } from '../views/warnings.js';

async function report(writing: Promise<Output<'request_review'>>): Promise<void> {
  const written = await withProgress(writing, () => 'Merging');
  const { task, commit, into, reviewers, warnings } = written;
  show(written, ({ candidate }) => candidate);
  note([
    `${task} is at ${shortCommit(commit)}, for ${into}. It lands like any other change.`,
    reviewers.length > 0 && `Asked to review it: ${reviewers.join(', ')}.`,
    warningLines(warnings),
  ]);
}

export function register(program: Command): void {
  command(program, 'revert <task>', 'Submit a change that undoes a landed task', "revert T-1 --reason 'breaks login'")
    .requiredOption('--reason <text>', 'why')
    .addOption(decisionOption())
    .action((task: string, options: UsingDecision & { reason: string }) =>
      report(call('revert_task', { task, ...options })),
    );

  command(program, 'backport <task>', 'Submit a landed task to another branch', 'backport T-1 --into release/1')
    .requiredOption('--into <branch>', 'the protected branch to land on')
    .addOption(decisionOption())
    .action((task: string, options: UsingDecision & { into: string }) =>
      report(call('backport_task', { task, ...options })),
    );

  command(
    program,
    'propose-merge <project> <from>',
    'Submit a merge of one protected branch into another',
    'propose-merge app release/1 --into main',
  )
    .requiredOption('--into <branch>', 'the protected branch to land on')
    .addOption(decisionOption())
    .action((project: string, from: string, options: UsingDecision & { into: string }) =>
      report(call('propose_merge', { project, from, ...options })),
    );
}
