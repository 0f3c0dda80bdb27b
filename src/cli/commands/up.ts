import { type Command, Option } from 'commander';
import { Refusal } from '../../protocol/refusal.js';
import { command, homeOption, portNumber, repeated } from '../command.js';
import { withForgeOptions } from '../forge-options.js';
import { show } from '../output.js';
import { withProgress } from '../progress.js';
import { isServed, stopInBackground } from '../up/background-service.js';
import { chooseHome } from '../up/choose-home.js';
import type { UpFlags } from '../up/up.js';

async function down(flags: { home?: string }): Promise<void> {
  const home = chooseHome(flags.home);
  const stopped = await withProgress(stopInBackground(home), () => 'Stopping the service');
  if (!stopped && (await isServed(home))) {
    throw new Refusal(
      'home-in-use',
      `The service of ${home.root} was not started by \`landgate up\`, and is left running.`,
      {
        next: 'Stop it where it was started: with Ctrl-C in its terminal, or through systemd.',
      },
    );
  }
  show({ stopped, home: home.root }, () =>
    stopped ? 'Landgate has stopped. To start it again: landgate up' : `No service is running on ${home.root}.`,
  );
}

export function register(program: Command): void {
  const up = command(
    program,
    'up',
    'Guard the repository that you are in, with a service in the background; safe to run again',
    'up',
    "up --gate 'make check' --sandbox none --yes",
    'up --mirror origin',
  )
    .option('--gate <command>', 'a shell command that must pass; may be repeated (default: propose one)', repeated)
    .option('--no-gate', 'land without running anything')
    .addOption(new Option('--sandbox <kind>', 'where the gate runs (default: bwrap)').choices(['bwrap', 'none']))
    .option('--project <name>', "the project's name, or a project to join (default: the folder's name)")
    .option('--port <n>', 'the TCP port; 0 for any (default: the last one or 7420, if it is free)', portNumber)
    .addOption(homeOption())
    .option('-y, --yes', 'ask nothing: take the proposed gate, keep the sandbox, and mirror only with --mirror');
  withForgeOptions(up).action(async (flags: UpFlags) => (await import('../up/up.js')).up(flags));

  command(program, 'down', 'Stop the service that `up` started', 'down').addOption(homeOption()).action(down);
}
