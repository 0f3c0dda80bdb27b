import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { loginFile, saveLogin } from '../../client/saved-login.js';
import { DEFAULT_PORT, defaultHome, homeAt } from '../../protocol/home.js';
import { command, homeOption, portNumber } from '../command.js';
import { print, printError, shellWord, show, wantsJson } from '../output.js';

interface HomeOptions {
  home?: string;
}

interface ServeOptions extends HomeOptions {
  port: number;
  host?: string;
  quiet?: boolean;
  publicUrl?: string;
  tlsCert?: string;
  tlsKey?: string;
  forUp?: boolean;
}

async function init({ home, solo = false }: HomeOptions & { solo?: boolean }): Promise<void> {
  const { initHome } = await import('../../server/init-home.js');
  const { root } = homeAt(home ?? defaultHome());
  const { token } = await initHome(root, { solo });
  const saves = solo || !existsSync(loginFile());
  try {
    const kept = saves ? saveLogin({ token, home: root }) : undefined;
    if (!wantsJson && saves)
      print([`Your login is saved in ${loginFile()}.`, kept && `The one before it is now ${kept}.`]);
  } catch (error) {
    printError(`landgate: warning: your login could not be saved: ${(error as Error).message}`);
  }
  show({ token, home: root, instance: 'human' }, () => [
    `The home folder is ${root}. You are the instance "human", with this token. It is not shown again:`,
    `  ${token}`,
    `Next: landgate serve${home ? ` --home ${shellWord(root)}` : ''}`,
  ]);
}

async function serve(options: ServeOptions, self: Command): Promise<void> {
  const { port, host, quiet, publicUrl, tlsCert: cert, tlsKey: key } = options;
  if ((cert === undefined) !== (key === undefined)) self.error('error: --tls-cert and --tls-key go together');
  const tls = cert === undefined || key === undefined ? undefined : { cert, key };
  // The listeners come before recovery and stay: without one, proper-lockfile's exit hook lets a signal kill at once.
  const signalled = new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
  const { startService } = await import('../../server/start-service.js');
  const home = homeAt(options.home ?? defaultHome());
  const settings = { home: home.root, port, host, log: !quiet, publicUrl, tls };
  if (options.forUp) {
    const { serveUntilDown } = await import('../up/serve-until-down.js');
    return serveUntilDown(home, () => startService(settings), signalled);
  }
  const service = await startService(settings);
  show({ url: service.url, socket: service.socket }, ({ url }) => `Landgate is listening on ${url}`);
  await signalled;
  await service.stop();
}

async function validate(options: HomeOptions): Promise<void> {
  const { readBusiness } = await import('../../broker/settings/business-file.js');
  const home = homeAt(options.home ?? defaultHome());
  const { unmatchedPatterns } = await import('../../upkeep/health/unmatched-patterns.js');
  const warnings = await unmatchedPatterns(home, readBusiness(home));
  show({ valid: true, file: home.business, warnings }, ({ file }) => [
    `${file} and the role files pass every check.`,
    warnings.map((warning) => `Warning: ${warning}`),
  ]);
}

export function register(program: Command): void {
  command(
    program,
    'init',
    "Make a home folder, and the first person's token",
    'init --solo',
    'init --home /srv/landgate',
  )
    .addOption(homeOption())
    .option('--solo', 'one person with agents: you are both arbiters, and merge-gate is built in')
    .action(init);

  command(program, 'serve', 'Run the service until SIGTERM or SIGINT', 'serve', 'serve --port 0 --json')
    .addOption(homeOption())
    .option('--port <n>', 'the TCP port; 0 picks a free one', portNumber, DEFAULT_PORT)
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .addOption(
      new Option('--public-url <url>', 'where others reach it, for remotes and links').env('LANDGATE_PUBLIC_URL'),
    )
    .addOption(new Option('--tls-cert <file>', 'serve HTTPS with this PEM certificate chain').env('LANDGATE_TLS_CERT'))
    .addOption(new Option('--tls-key <file>', "the certificate's private key").env('LANDGATE_TLS_KEY'))
    .option('--quiet', 'write no log')
    .addOption(new Option('--for-up').hideHelp())
    .action(serve);

  command(program, 'validate', 'Check business.json and the role files; needs no service', 'validate')
    .addOption(homeOption())
    .action(validate);
}
