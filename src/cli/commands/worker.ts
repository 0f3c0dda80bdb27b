import { hostname } from 'node:os';
import { join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Output } from '../../protocol/client.js';
import { dataFolder } from '../../protocol/home.js';
import type { ForgeCredential } from '../../protocol/settings/forge-settings.js';
import { command, integer } from '../command.js';
import { credentialFrom, type ForgeFlags } from '../forge-options.js';
import { type Lines, listing, printError, show } from '../output.js';
import { caller, perform } from '../service.js';
import { ago } from '../views/time.js';

interface WorkerFlags extends Pick<ForgeFlags, 'forgeTokenFile' | 'forgeUser'> {
  redis?: string;
  name: string;
  pool: string;
  concurrency: number;
  folder?: string;
}

function plainName(value: string): string {
  if (/^[A-Za-z0-9][\w.-]{0,63}$/.test(value)) return value;
  throw new InvalidArgumentError('Expected up to 64 letters, digits, dots, dashes and underscores.');
}

function runsAtOnce(value: string): number {
  const count = integer(value);
  if (count < 1 || count > 256) throw new InvalidArgumentError('Expected a number from 1 to 256.');
  return count;
}

async function checkedCredential(flags: ForgeFlags): Promise<ForgeCredential | undefined> {
  const given = await credentialFrom(flags);
  const { forgeCredential } = await import('../../protocol/settings/forge-settings.js');
  const { parseInput } = await import('../../protocol/parse-input.js');
  return given ? parseInput(forgeCredential, given, '--forge-token-file') : undefined;
}

async function work({ folder: given, redis, ...flags }: WorkerFlags, self: Command): Promise<void> {
  // Commander would ask `worker list` for a mandatory option too.
  if (redis === undefined) self.error("error: required option '--redis <url>' not specified");
  const folder = given ?? join(dataFolder(), 'workers', flags.name);
  const credential = await checkedCredential(flags);
  const signalled = new Promise<undefined>((resolve) => {
    process.on('SIGTERM', () => resolve(undefined)).on('SIGINT', () => resolve(undefined));
  });
  const { startWorker } = await import('../../runners/worker/start-worker.js');
  const worker = await startWorker({ ...flags, redis, folder, credential, connection: caller(), tell: printError });
  show(
    { worker: flags.name, pool: flags.pool, folder },
    () => `${flags.name} is taking the runs of the pool ${flags.pool}.`,
  );
  const dismissal = await Promise.race([signalled, worker.dismissed]);
  await worker.stop();
  if (dismissal) throw dismissal;
}

function workerLines({ workers, pools }: Output<'list_workers'>): Lines {
  const rows = workers.map(({ worker, pool, instance, since, runs, concurrency, problem }) => [
    worker,
    pool,
    instance,
    ago(since),
    [`${runs.length} of ${concurrency ?? '?'}`, ...runs].join(' '),
    problem && `${problem.run}: ${problem.cause}`,
  ]);
  return [
    listing(['WORKER', 'POOL', 'INSTANCE', 'JOINED', 'RUNS', 'PROBLEM'], rows, 'No worker is there.'),
    pools.map(
      ({ pool, projects, workers: count, waiting }) =>
        count === 0 &&
        `The pool ${pool} runs the gate of ${projects.join(', ')}, and has no worker. Runs waiting: ${waiting}.`,
    ),
  ];
}

export function register(program: Command): void {
  const worker = command(
    program,
    'worker',
    'Run gates on this machine for a service elsewhere, until SIGTERM or SIGINT',
    'worker --redis redis://redis.example.com',
    'worker --pool linux-arm --concurrency 4',
    'worker list',
  )
    .addOption(new Option('--redis <url>', 'the Redis or Valkey that the service uses').env('LANDGATE_REDIS_URL'))
    .addOption(
      new Option('--name <name>', 'for logs and the trail').argParser(plainName).default(hostname(), 'the host name'),
    )
    .option('--pool <name>', 'take the runs of gates that name this pool', plainName, 'default')
    .option('--concurrency <n>', 'how many runs it has at once', runsAtOnce, 1)
    .option('--folder <folder>', 'for its copies and caches (default: workers/NAME under the XDG data folder)')
    .option('--forge-token-file <file>', 'a file that holds a token for a private Git LFS store; - for standard input')
    .option('--forge-user <name>', 'the user name that goes with the token, if the forge needs one')
    .action(work);

  command(worker, 'list', 'List the workers, the runs that each holds, and what it could not do', 'worker list').action(
    () => {
      const pool = worker.getOptionValueSource('pool') === 'cli' ? worker.opts<WorkerFlags>().pool : undefined;
      return perform('list_workers', { pool }, workerLines);
    },
  );
}
