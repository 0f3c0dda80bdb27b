import type { Command } from 'commander';

export interface CommandGroup {
  /** Groups with one heading are listed together by `landgate --help`. */
  heading: string;
  /** The top-level commands that it registers. */
  commands: string[];
  load: () => Promise<{ register: (program: Command) => void }>;
}

function group(heading: string, commands: string, load: CommandGroup['load']): CommandGroup {
  return { heading, commands: commands.split(' '), load };
}

/** Only the group of the command in hand is loaded, so that start-up stays quick. */
export const COMMAND_GROUPS: CommandGroup[] = [
  group('Set up', 'up down', () => import('./commands/up.js')),
  group('Set up', 'init serve validate', () => import('./commands/home.js')),
  group('Set up', 'login credential whoami', () => import('./commands/login.js')),
  group('Set up', 'project spec', () => import('./commands/projects.js')),
  group('Set up', 'instance token', () => import('./commands/instances.js')),
  group('Set up', 'person group', () => import('./commands/people.js')),
  group('Set up', 'mirror', () => import('./commands/mirror.js')),
  group('Set up', 'webhook', () => import('./commands/webhooks.js')),
  group('Set up', 'ssh', () => import('./commands/ssh.js')),
  group('Set up', 'doctor', () => import('./commands/doctor.js')),
  group('Work', 'attach detach', () => import('./commands/attach.js')),
  group('Work', 'workspace submit sync', () => import('./commands/work.js')),
  group('Work', 'start restack', () => import('./commands/stacks.js')),
  group('Work', 'revert backport propose-merge', () => import('./commands/written.js')),
  group('Work', 'mcp', () => import('./commands/mcp.js')),
  group('Work', 'launch runs', () => import('./commands/runs.js')),
  group('Work', 'task', () => import('./commands/tasks.js')),
  group('Work', 'inbox pending message', () => import('./commands/messages.js')),
  group('Review and decide', 'console', () => import('./commands/console.js')),
  group('Review and decide', 'review', () => import('./commands/reviews.js')),
  group('Review and decide', 'thread', () => import('./commands/threads.js')),
  group('Review and decide', 'approve', () => import('./commands/approve.js')),
  group('Review and decide', 'decision authorize', () => import('./commands/decisions.js')),
  group('Review and decide', 'rules', () => import('./commands/rules.js')),
  group('Land', 'land landing cancel retry queue', () => import('./commands/landings.js')),
  group('Land', 'gate', () => import('./commands/gate.js')),
  group('Land', 'test', () => import('./commands/tests.js')),
  group('Land', 'worker', () => import('./commands/worker.js')),
  group('Land', 'branch reconcile', () => import('./commands/branches.js')),
  group('Land', 'tag', () => import('./commands/tags.js')),
  group('Look up', 'status', () => import('./commands/status.js')),
  group('Look up', 'digest', () => import('./commands/digest.js')),
  group('Look up', 'roles explain', () => import('./commands/roles.js')),
  group('Look up', 'trail', () => import('./commands/trail.js')),
  group('Look up', 'audit', () => import('./commands/audit.js')),
  group('Look up', 'call', () => import('./commands/call.js')),
  group('Keep safe', 'verify', () => import('./commands/verify.js')),
  group('Keep safe', 'signing', () => import('./commands/signing.js')),
  group('Keep safe', 'backup restore', () => import('./commands/backup.js')),
];
