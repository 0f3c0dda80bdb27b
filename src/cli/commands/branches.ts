import { type Command, Option } from 'commander';
import { command } from '../command.js';
import { perform } from '../service.js';
import { branchLine } from '../views/branch.js';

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

export function register(program: Command): void {
  const branches = command(program, 'branch', 'Create, transfer, pause and resume branches', 'branch pause app main');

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

  command(branches, 'pause <project> <branch>', 'Stop landing on a branch; its queue is kept', 'branch pause app main')
    .option('--reason <text>', 'why')
    .action((project: string, branch: string, options: { reason?: string }) =>
      perform('pause_branch', { project, branch, ...options }, branchLine),
    );

  command(branches, 'resume <project> <branch>', 'Land on a paused branch again', 'branch resume app main').action(
    (project: string, branch: string) => perform('resume_branch', { project, branch }, branchLine),
  );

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
