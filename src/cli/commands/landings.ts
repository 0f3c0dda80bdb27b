import type { Command } from 'commander';
import { normalizeId, shortCommit } from '../../protocol/ids.js';
import type { LandingView } from '../../protocol/views.js';
import { command, type UsingDecision, type Waiting, waitSecondsOption, withWait } from '../command.js';
import { type Lines, quoted, show } from '../output.js';
import { withProgress } from '../progress.js';
import { call, perform } from '../service.js';
import { placeInQueue, queueLines } from '../views/queue.js';

function landingLines({ landing, state, candidate, project, branch, commit, refusal, gateRun }: LandingView): Lines {
  const onto = `${project}:${branch}`;
  if (commit && state === 'landed') return `${landing} landed ${candidate} on ${onto} as ${shortCommit(commit)}.`;
  if (!refusal)
    return `${landing} is ${state}: ${candidate} for ${onto}. Follow it: landgate landing ${landing} --wait`;
  return [
    `${landing}, ${candidate} for ${onto}, was refused: ${refusal.code}`,
    quoted(refusal.message),
    gateRun && `Log: landgate gate log ${gateRun}`,
    `Next: ${refusal.next}`,
  ];
}

async function showLanding(id: string, answer: Promise<LandingView>, { wait }: Waiting): Promise<void> {
  const place = async (signal: AbortSignal): Promise<string> =>
    placeInQueue(await call('show_queue', {}, { signal }), normalizeId(id));
  show(await (wait ? withProgress(answer, place) : answer), landingLines);
}

export function register(program: Command): void {
  command(
    program,
    'land <task>',
    'Land a task with your merge decision, and wait for the end',
    'land T-1 --decision D-1',
  )
    .option('--decision <id>', 'the approved merge decision that you raised')
    .option('--wait', 'answer only once the landing ends', true)
    .option('--no-wait', 'only queue it; the end arrives as a message')
    .addOption(waitSecondsOption())
    .action((task: string, options: UsingDecision & Waiting) =>
      showLanding(task, call('land_work', { task, ...options }), options),
    );

  withWait(
    command(program, 'landing <landing>', 'Show one landing', 'landing L-1 --wait'),
    'once it has landed or been refused',
  ).action((landing: string, options: Waiting) =>
    showLanding(landing, call('show_landing', { landing, ...options }), options),
  );

  command(program, 'cancel <landing>', 'Take a landing out of the queue; its decision stays unspent', 'cancel L-1')
    .option('--reason <text>', 'why')
    .action((landing: string, options: { reason?: string }) =>
      perform(
        'cancel_landing',
        { landing, ...options },
        (ended) => `${ended.landing} is cancelled; ${ended.decision} is unspent.`,
      ),
    );

  command(
    program,
    'retry <task>',
    'As an author, ask the lander to try again',
    "retry T-1 --reason 'The registry was down'",
  )
    .option('--reason <text>', 'why it may pass this time')
    .action((task: string, options: { reason?: string }) =>
      perform('retry_landing', { task, ...options }, (retry) => `Asked ${retry.asked} to land ${retry.task} again.`),
    );

  command(program, 'queue [project]', 'Show the landings in line, what is running, and estimates', 'queue app').action(
    (project: string | undefined) => perform('show_queue', { project }, queueLines),
  );
}
