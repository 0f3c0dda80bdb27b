import { type Command, Option } from 'commander';
import type { Output } from '../../protocol/client.js';
import { oneLine } from '../../protocol/plain-text.js';
import { command } from '../command.js';
import { indent, type Lines } from '../output.js';
import { perform } from '../service.js';
import { branchLine, pauseLines } from '../views/branch.js';
import { taskLines } from '../views/task.js';

interface ReconcileOptions {
  accept?: boolean;
  restore?: boolean;
  reason: string;
  commit?: string;
}

function reconcile(project: string, branch: string, options: ReconcileOptions, self: Command): Promise<void> {
  const { accept, restore, reason, commit } = options;
  if (!accept && !restore) self.error('error: choose --accept or --restore');
  return perform('reconcile', { project, branch, choice: accept ? 'accept' : 'restore', reason, commit }, (done) => [
    branchLine(done),
    done.spent.length > 0 && `Recorded as landed: ${done.spent.join(', ')}`,
  ]);
}

function settingsLines(branch: Output<'show_branch'>): Lines {
  const settings = branch.settings.map(({ setting, pattern, lines }) => [
    `${setting}${pattern ? `, as set for ${pattern}` : ''}:`,
    indent(lines.length > 0 ? lines.map(oneLine) : 'none'),
  ]);
  const drift = branch.drifted && `Its ref is now at ${branch.found ?? 'no commit'}.`;
  return [branchLine(branch), drift, pauseLines(branch), settings];
}

function pausedLine(answer: Output<'pause_branch'>): string {
  const { project, branch, paused, covers } = answer;
  if (!branch.includes('*')) return branchLine(answer);
  return `${project}:${branch} is ${paused ? 'paused' : 'resumed'}. It matches ${covers.join(', ') || 'no branch yet'}.`;
}

export function register(program: Command): void {
  const branches = command(
    program,
    'branch',
    'Show, create, transfer, pause and resume branches',
    'branch pause app main',
  );

  command(
    branches,
    'show <project> <branch>',
    'Show a protected branch, and the settings that hold for it',
    'branch show app release/1',
  ).action((project: string, branch: string) => perform('show_branch', { project, branch }, settingsLines));

  command(
    branches,
    'create <project> <branch> <commit>',
    'Start a protected branch at a commit, branch or tag',
    'branch create app release/1 main',
  ).action((project: string, branch: string, commit: string) =>
    perform('create_branch', { project, branch, commit }, branchLine),
  );

  command(
    branches,
    'transfer <project> <branch> <instance>',
    'Give a working branch to another instance',
    'branch transfer app fix-login coder-2',
  ).action((project: string, branch: string, to: string) =>
    perform('transfer_branch', { project, branch, to }, ({ owner }) => `${project}:${branch} now belongs to ${owner}.`),
  );

  command(
    branches,
    'pause <project> <branch>',
    'Stop landing on a branch or pattern; queues are kept',
    'branch pause app main',
    "branch pause app 'release/*' --reason 'until Monday'",
  )
    .option('--reason <text>', 'why')
    .action((project: string, branch: string, options: { reason?: string }) =>
      perform('pause_branch', { project, branch, ...options }, pausedLine),
    );

  command(
    branches,
    'resume <project> <branch>',
    'Land on a paused branch or pattern again',
    'branch resume app main',
  ).action((project: string, branch: string) => perform('resume_branch', { project, branch }, pausedLine));

  command(
    branches,
    'exempt <task>',
    'Let one task land on a paused branch',
    "branch exempt T-1 --reason 'mends the outage'",
  )
    .requiredOption('--reason <text>', 'why')
    .action((task: string, options: { reason: string }) => perform('exempt_task', { task, ...options }, taskLines));

  command(
    program,
    'reconcile <project> <branch>',
    'End drift on a protected branch',
    "reconcile app main --restore --reason 'moved by mistake'",
  )
    .addOption(new Option('--accept', 'record where the ref is now').conflicts('restore'))
    .option('--restore', 'move the ref back to the recorded tip')
    .requiredOption('--reason <text>', 'why, for the trail')
    .option('--commit <id>', 'refuse unless the ref is at this commit')
    .action(reconcile);
}
