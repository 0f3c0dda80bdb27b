import { DEADLINES } from '../protocol/limits.js';
import { GitFailure } from './git-failure.js';

/** What sets a command's pace: a client, another server, the size of the repository, or nothing that takes long. */
export type Kind = 'client' | 'remote' | 'bulk' | 'short';

const LONG_COMMANDS: [Kind, string[]][] = [
  ['client', ['receive-pack', 'upload-pack']],
  ['remote', ['clone', 'fetch', 'lfs', 'ls-remote', 'push']],
  ['bulk', ['apply', 'fast-import', 'fsck', 'gc', 'index-pack', 'pack-objects', 'pack-refs', 'read-tree', 'repack']],
];

/** These only read, or write objects, which are named by their content. */
const REPEATABLE = new Set([
  'cat-file',
  'commit-tree',
  'diff-tree',
  'for-each-ref',
  'hash-object',
  'log',
  'ls-tree',
  'merge-base',
  'merge-tree',
  'mktree',
  'rev-list',
  'rev-parse',
]);
const TRIES = 3;

export function kindOf([command = '', ...rest]: string[]): Kind {
  const [kind = 'short'] = LONG_COMMANDS.find(([, commands]) => commands.includes(command)) ?? [];
  return kind === 'client' && rest.includes('--advertise-refs') ? 'short' : kind;
}

/** How long a command may run, and how long it may do so without a word. */
export function deadlineOf(args: string[]): { seconds: number; silence?: { seconds: number } } {
  // A log may be of one commit or of a whole history, and prints as it goes.
  if (args[0] === 'log') return { seconds: DEADLINES.gitBulkCommand, silence: { seconds: DEADLINES.gitCommand } };
  return { seconds: kindOf(args) === 'short' ? DEADLINES.gitCommand : DEADLINES.gitBulkCommand };
}

/** Tries again if something else killed git, as a system that is short of memory does, and the command is safe to repeat. */
export async function repeatIfKilled<Result>([command = '']: string[], ask: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await ask();
    } catch (error) {
      const killed = error instanceof GitFailure && error.killed && !error.timedOut;
      if (!killed || !REPEATABLE.has(command) || tries === TRIES) throw error;
    }
  }
}
