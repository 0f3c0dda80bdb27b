import type { Output } from '../../protocol/client.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { GateRunView } from '../../protocol/views.js';
import { indent, type Lines, listing, table } from '../output.js';
import { branchLine, pauseLines } from './branch.js';
import { ago, duration, since } from './time.js';

type Queue = Output<'show_queue'>;
type ProjectQueue = Queue['projects'][number];
type Branch = ProjectQueue['branches'][number];

function jobsLine({ jobs, notNeeded }: Branch['chain'][number]): Lines {
  const needed = jobs.map(({ job, result, run }) => `${job ?? 'steps'} ${result}${run ? ` (${run})` : ''}`);
  const parts = [needed.join(', '), notNeeded.length > 0 && `not needed: ${notNeeded.join(', ')}`].filter(Boolean);
  return parts.length > 0 && oneLine(parts.join('; '));
}

function heldLines({ task, title, by, reason, above }: Branch['held'][number]): Lines {
  return [
    oneLine(`${task} ${title}, by ${by}${reason ? `: ${reason}` : ''}`),
    indent(above.map((top) => oneLine(`${top.task} ${top.title} is built on it, and waits too`))),
  ];
}

function leftLines({ left }: Branch): Lines {
  const rows = table(
    left.map(({ landing, candidate, state, refusal, endedAt, title }) => [
      landing,
      candidate,
      refusal?.code ?? state,
      endedAt && ago(endedAt),
      title,
    ]),
  );
  return left.map(({ refusal }, place) => [
    rows[place],
    refusal &&
      indent([
        oneLine(refusal.message),
        typeof refusal.gateRun === 'string' && `Log: landgate gate log ${refusal.gateRun}`,
      ]),
  ]);
}

function chainLines(branch: Branch): Lines {
  const rows = branch.chain.map((entry) => [
    entry.landing,
    entry.candidate,
    entry.priority,
    entry.result,
    entry.gateRun,
    entry.estimateSeconds !== null && duration(entry.estimateSeconds),
    entry.title,
  ]);
  const headings = ['LANDING', 'CANDIDATE', 'PRIORITY', 'GATE', 'RUN', 'LANDS IN', 'TITLE'];
  const [top, ...lines] = listing(headings, rows, 'Nothing is queued.');
  return [
    branchLine(branch),
    indent([
      pauseLines(branch),
      top,
      branch.chain.map((entry, place) => [lines[place], indent(jobsLine(entry))]),
      branch.held.length > 0 && ['On hold:', indent(branch.held.map(heldLines))],
      branch.left.length > 0 && ['Just left:', indent(leftLines(branch))],
    ]),
  ];
}

function runRow(run: GateRunView): (string | null)[] {
  const time = run.startedAt ? `for ${since(run.startedAt)}` : run.state;
  return [run.run, run.purpose, run.candidate ?? run.branch, time, run.job && `job ${run.job}`];
}

function projectLines({ project, slots, batch, gateSeconds, branches, running, flakySteps }: ProjectQueue): Lines {
  const usual = gateSeconds === null ? '' : `; a gate run takes about ${duration(gateSeconds)}`;
  return [
    `${project}: slots ${slots}, batch ${batch}${usual}`,
    indent([
      branches.map(chainLines),
      running.length > 0 && ['Running:', indent(table(running.map(runRow)))],
      flakySteps.length > 0 && [
        'Passed only on a retry:',
        indent(table(flakySteps.map(({ step, count }) => [`${count} x`, step]))),
      ],
    ]),
  ];
}

export function queueLines({ projects }: Queue): Lines {
  return projects.length > 0 ? projects.map(projectLines) : 'There is no project yet.';
}

/** One line on where a landing, or a task's landing, stands. */
export function placeInQueue({ projects }: Queue, id: string): string {
  for (const { chain, pauses, branch } of projects.flatMap((project) => project.branches)) {
    const place = chain.findIndex(({ task, landing }) => task === id || landing === id);
    const entry = chain[place];
    if (!entry) continue;
    return [
      `${entry.landing} is ${entry.state}, ${place + 1} of ${chain.length} for ${branch}`,
      pauses.some(({ exempt }) => !exempt.some(({ task }) => task === entry.task)) && 'which is paused',
      entry.gateRun && `gate run ${entry.gateRun}`,
      entry.estimateSeconds !== null && `about ${duration(entry.estimateSeconds)} to go`,
    ]
      .filter(Boolean)
      .join(', ');
  }
  return `Waiting for ${id}`;
}
