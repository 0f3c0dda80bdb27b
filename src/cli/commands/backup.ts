import type { Command } from 'commander';
import { defaultHome } from '../../protocol/home.js';
import { Refusal } from '../../protocol/refusal.js';
import { command, homeOption } from '../command.js';
import { indent, shellWord, show } from '../output.js';

interface BackupOptions {
  home?: string;
  replace?: boolean;
  force?: boolean;
  tokenFor?: string;
}

async function backup(folder: string, { home = defaultHome() }: BackupOptions): Promise<void> {
  const { backUp } = await import('../../upkeep/backup/back-up.js');
  const made = await backUp(home, folder);
  if ('problem' in made) {
    const message = `The backup ${made.backup} was made, but of a home with a fault. ${made.problem.message}`;
    throw Refusal.from({ ...made.problem, message, backup: made.backup });
  }
  show(made, ({ head }) => `${made.backup} is a verified backup, up to the trail's head ${head}`);
}

async function restoreHome(folder: string, { home, ...options }: BackupOptions): Promise<void> {
  const { restore } = await import('../../upkeep/backup/restore.js');
  show(await restore(folder, home ?? defaultHome(), options), (done) => [
    `${done.home} is as it was at ${done.takenAt}.`,
    done.replaced && `What it held is now in ${done.replaced}.`,
    done.voided.length > 0 && `Void, and to be raised again: ${done.voided.join(', ')}`,
    done.revoked.length > 0 && `Revoked since the backup, and so revoked again: ${done.revoked.join(', ')}`,
    !done.pastKnown && 'Tokens that were revoked since the backup work again. Check them with: landgate token list',
    done.login && [
      `${done.login.instance} has a new token, for landgate login. It is not shown again:`,
      `  ${done.login.token}`,
    ],
    `Next: landgate serve${home ? ` --home ${shellWord(done.home)}` : ''}`,
    done.paused.length > 0 && 'Landing is paused. Once no clone has a landing that the backup lacks:',
    indent(done.paused.map(({ project, branch }) => `landgate branch resume ${project} ${shellWord(branch)}`)),
  ]);
}

export function register(program: Command): void {
  command(
    program,
    'backup <folder>',
    'Copy the home to a new folder, and verify the copy; the service may be running',
    'backup /backups/landgate-monday',
  )
    .addOption(homeOption())
    .action(backup);

  command(
    program,
    'restore <folder>',
    'Make a home of a backup; unspent decisions become void, and branches are paused',
    'restore /backups/landgate-monday --replace',
  )
    .addOption(homeOption())
    .option('--replace', 'set aside what the home holds; the service must be stopped')
    .option('--force', 'take a backup that fails verify')
    .option('--token-for <person>', 'make a new token for a person who no longer has one from before the backup')
    .action(restoreHome);
}
