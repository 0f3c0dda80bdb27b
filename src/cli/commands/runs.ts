import { stripVTControlCharacters } from 'node:util';
import type { Command } from 'commander';
import { type Output, Refusal, type Request } from '../../protocol/client.js';
import { printable } from '../../protocol/plain-text.js';
import { command, decisionOption, integer, type UsingDecision, type Waiting, withWait } from '../command.js';
import { EXIT } from '../failure.js';
import { facts, type Lines, listing, note, printJson, show, wantsJson } from '../output.js';
import { eachPage } from '../paging.js';
import { call, perform } from '../service.js';
import { ago } from '../views/time.js';

const PAGE_BYTES = 1_000_000;
const RUN_ID = /^r-\d+$/i;

function runLines({ run, instance, state, project, model, launchedBy, startedAt, reason }: Output<'show_run'>): Lines {
  return [
    `${run}, a run of ${instance}: ${state}`,
    facts({ project, model, started: `${ago(startedAt)}, by ${launchedBy}`, reason }),
  ];
}

function switchLines({ launching, launchable }: Output<'set_launching'>): Lines {
  const names = launchable.map(({ instance, wake, on }) => instance + (on ? (wake ? ' (wakes)' : '') : ' (off)'));
  return [
    !launching && 'Launching is off. To switch it on: landgate runs on',
    names.length > 0
      ? `In launch.instances: ${names.join(', ')}`
      : 'No instance is in launch.instances of business.json.',
  ];
}

function listLines(list: Output<'list_runs'>): Lines {
  const rows = list.runs.map(({ run, instance, state, startedAt, launchedBy, reason }) => [
    run,
    instance,
    state,
    ago(startedAt),
    launchedBy,
    reason,
  ]);
  return [
    listing(['RUN', 'INSTANCE', 'STATE', 'STARTED', 'BY', 'REASON'], rows, 'There is no run.'),
    list.cursor !== null && 'There are older ones: raise --limit.',
    switchLines(list),
  ];
}

/** An instance stands for its latest run. */
async function runOf(id: string): Promise<string> {
  if (RUN_ID.test(id)) return id;
  const [latest] = (await call('list_runs', { instance: id, limit: 1 })).runs;
  if (latest) return latest.run;
  throw new Refusal('not-found', `${id} has had no run.`, { next: 'See: landgate runs' });
}

async function printLog(run: string, follow: boolean): Promise<void> {
  let text = '';
  for await (const page of eachPage((cursor) =>
    call('read_run_log', { run, cursor, pageBytes: PAGE_BYTES, wait: follow }),
  )) {
    if (wantsJson) text += page.text;
    else process.stdout.write(printable(stripVTControlCharacters(page.text)));
    // The log of a live run has no last page.
    if (page.cursor !== null && (follow || page.text !== '')) continue;
    if (wantsJson) printJson({ ...page, text });
    return;
  }
}

async function launch(
  instance: string,
  { follow, ...options }: UsingDecision & { project?: string; follow?: boolean },
): Promise<void> {
  const started = await call('launch', { instance, ...options });
  if (!follow) {
    show(started, () => started.run);
    return note(`To watch it: landgate runs log ${started.run} --follow`);
  }
  if (!wantsJson) await printLog(started.run, true);
  const run = await call('show_run', { run: started.run, wait: true });
  show(run, runLines);
  if (run.state !== 'done') process.exitCode = EXIT.refused;
}

export function register(program: Command): void {
  command(program, 'launch <instance>', "Start an instance's program", 'launch coder', 'launch reviewer --follow')
    .option('--project <name>', 'the project in whose workspace it starts')
    .option('-f, --follow', 'print its log until it is over, and exit 1 unless it is done')
    .addOption(decisionOption())
    .action(launch);

  const runs = command(program, 'runs', "List, read and end the runs of agents' programs", 'runs', 'runs log R-1');

  command(runs, 'list [instance]', 'List runs, newest first', 'runs list coder --state failed')
    .option('--state <state>', 'running, done, failed, ended, timeout or interrupted')
    .option('--limit <n>', 'how many', integer, 30)
    .action((instance: string | undefined, options: Pick<Request<'list_runs'>, 'state' | 'limit'>) =>
      perform('list_runs', { instance, ...options }, listLines),
    );
  runs.action(() => perform('list_runs', { limit: 30 }, listLines));

  withWait(
    command(runs, 'show <run>', 'Show a run, or the latest one of an instance', 'runs show R-1'),
    'once it is over',
  ).action(async (id: string, waiting: Waiting) => perform('show_run', { run: await runOf(id), ...waiting }, runLines));

  command(runs, 'log <run>', 'Print the log of a run, or of the latest one of an instance', 'runs log coder --follow')
    .option('-f, --follow', 'keep printing until the run is over')
    .action(async (id: string, { follow = false }: { follow?: boolean }) => printLog(await runOf(id), follow));

  command(runs, 'end <run>', "End a run, or an instance's run", 'runs end R-1')
    .option('--reason <text>', 'why')
    .addOption(decisionOption())
    .action(async (id: string, options: UsingDecision & { reason?: string }) =>
      perform('end_run', { run: await runOf(id), ...options }, runLines),
    );

  for (const word of ['off', 'on']) {
    command(runs, `${word} [instance]`, `Switch launching ${word}, for one instance or for all`, `runs ${word}`).action(
      (instance: string | undefined) => perform('set_launching', { on: word === 'on', instance }, switchLines),
    );
  }
}
