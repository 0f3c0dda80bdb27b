import type { Output } from '../../protocol/client.js';
import type { GateRunView } from '../../protocol/views.js';
import { indent, type Lines, listing, table } from '../output.js';
import { branchLine, pauseLines } from './branch.js';
import { duration, since } from './time.js';

type Queue = Output<'show_queue'>;
type ProjectQueue = Queue['projects'][number];

function chainLines(branch: ProjectQueue['branches'][number]): Lines {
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
  return [branchLine(branch), indent([pauseLines(branch), listing(headings, rows, 'Nothing is queued.')])];
}

function runRow(run: GateRunView): (string | null)[] {
  return [run.run, run.purpose, run.candidate ?? run.branch, run.startedAt ? `for ${since(run.startedAt)}` : run.state];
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
