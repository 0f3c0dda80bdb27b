import { stripVTControlCharacters } from 'node:util';
import { type Command, Option } from 'commander';
import { printable } from '../../protocol/plain-text.js';
import type { GateRunView } from '../../protocol/views.js';
import { command, integer, type Waiting, withWait } from '../command.js';
import { EXIT } from '../failure.js';
import { gateRunOf } from '../gate-run-of.js';
import { note, printJson, show, wantsJson } from '../output.js';
import { eachPage } from '../paging.js';
import { withProgress } from '../progress.js';
import { call } from '../service.js';
import { explanationLines } from '../views/gate-explanation.js';
import { gateRunLines } from '../views/gate-run.js';

const PAGE_BYTES = 1_000_000;
const TASK_OR_CANDIDATE = /^t-\d+(\/\d+)?$/i;

function untilEnded(run: string, waitSeconds?: number): Promise<GateRunView> {
  return withProgress(call('show_gate_run', { run, wait: true, waitSeconds }), async (signal) => {
    const { run: id, state } = await call('show_gate_run', { run }, { signal });
    return `${id} is ${state}. To watch it: landgate gate log ${id} --follow`;
  });
}

/** Test runners colour their output; the colours are dropped, and any other control character is spelled out. */
function writeLog(text: string): void {
  process.stdout.write(printable(stripVTControlCharacters(text)));
}

interface LogOptions {
  follow?: boolean;
  search?: string;
  context?: number;
}

async function printLog(run: string, { follow = false, search, context }: LogOptions): Promise<void> {
  const pages = eachPage((cursor) =>
    call('read_gate_log', { run, search, context, cursor, pageBytes: PAGE_BYTES, wait: follow }),
  );
  const gathers = wantsJson && !follow;
  let text = '';
  for await (const page of pages) {
    if (gathers) text += page.text;
    else if (wantsJson) printJson(page);
    else writeLog(page.text);
    // The log of a live run has no last page.
    if (page.cursor !== null && (follow || page.text !== '')) continue;
    if (gathers) printJson({ ...page, text });
    if (search && page.text === '') note(`No line of the log of ${page.run} holds that text.`);
    return;
  }
}

async function onlyProject(self: Command, what = 'a candidate or a project'): Promise<string> {
  const names = (await call('list_projects', {})).projects.map(({ name }) => name);
  return (names.length === 1 && names[0]) || self.error(`error: name ${what} (${names.join(', ')})`);
}

async function tryGate(
  what: string | undefined,
  branch: string | undefined,
  { wait, follow }: { wait: boolean; follow?: boolean },
  self: Command,
): Promise<void> {
  const subject =
    what && TASK_OR_CANDIDATE.test(what) ? { candidate: what } : { project: what ?? (await onlyProject(self)) };
  const started = await call('try_gate', { ...subject, branch });
  const runs: GateRunView[] = [];
  for (const each of started.runs) {
    if (follow && !wantsJson) await printLog(each.run, { follow });
    runs.push(wait ? await untilEnded(each.run) : each);
  }
  const failed = runs.find(({ state }) => state !== 'green');
  show({ ...(failed ?? runs[0]), runs }, () =>
    runs.map((run) => gateRunLines(follow ? { ...run, logTail: null } : run)),
  );
  if (wait && failed) process.exitCode = EXIT.refused;
}

async function suggest(
  name: string | undefined,
  branch: string | undefined,
  _flags: object,
  self: Command,
): Promise<void> {
  const suggestion = await call('suggest_jobs', { project: name ?? (await onlyProject(self, 'a project')), branch });
  const { project, jobs, notes } = suggestion;
  show(suggestion, () => JSON.stringify({ gate: { jobs } }, null, 2));
  note([notes, `To use them, save this as jobs.json and run: landgate project set ${project} --settings jobs.json`]);
}

export function register(program: Command): void {
  const gate = command(program, 'gate', 'Try the gate and read its logs', 'gate try app');

  command(
    gate,
    'try [project-or-candidate] [branch]',
    'Run the gate on a tip or a candidate, landing nothing; exit 1 unless it is green',
    'gate try app',
    'gate try T-1/2 --follow',
  )
    .option('-f, --follow', 'print the log as it is written')
    .option('--no-wait', 'only start the run')
    .action(tryGate);

  command(gate, 'explain <task>', 'Say which jobs and steps a change needs, and why', 'gate explain T-1').action(
    async (candidate: string) => show(await call('explain_gate', { candidate }), explanationLines),
  );

  command(
    gate,
    'suggest [project] [branch]',
    'Propose jobs from the npm or pnpm workspaces at a tip, changing nothing',
    'gate suggest app > jobs.json',
  ).action(suggest);

  withWait(
    command(gate, 'show <run>', 'Show a gate run, or the latest one of a task or landing', 'gate show G-1'),
    'once it has ended',
  ).action(async (id: string, { wait, waitSeconds }: Waiting) => {
    const run = await gateRunOf(id);
    show(await (wait ? untilEnded(run, waitSeconds) : call('show_gate_run', { run })), gateRunLines);
  });

  command(
    gate,
    'log <run>',
    'Print the log of a gate run, task or landing',
    'gate log G-1 --follow',
    'gate log T-1',
    'gate log T-1 --search timeout --context 3',
  )
    .option('-f, --follow', 'keep printing until the run ends')
    .addOption(
      new Option('-s, --search <text>', 'print only the lines that hold this text, in any case').conflicts('follow'),
    )
    .option('-C, --context <lines>', 'with --search, also print this many lines around each', integer)
    .action(async (id: string, options: LogOptions) => printLog(await gateRunOf(id), options));
}
