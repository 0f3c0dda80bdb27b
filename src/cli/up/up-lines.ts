import { relative } from 'node:path';
import { oneLine } from '../../protocol/plain-text.js';
import type { GateRunView } from '../../protocol/views.js';
import { facts, indent, type Lines, shellWord, table } from '../output.js';
import { gateRunLines } from '../views/gate-run.js';
import type { Plan } from './plan-project.js';

export interface UpOutcome {
  url: string;
  project: string;
  home: string;
  log: string;
  /** Whether this call started the service. */
  started: boolean;
  /** Whether this call imported the repository. */
  imported: boolean;
  /** The gate run on the tip of a repository that was imported. It may not have ended. */
  gate: GateRunView | null;
  warnings: string[];
}

function planLines(project: string, { protect, gate, testPaths, mirror }: Plan): Lines {
  return [
    `It guards ${protect?.join(', ')} of ${project}. On that branch, \`git pull\` brings what has landed.`,
    facts({
      gate: gate.steps.map(({ run }) => run).join('; ') || 'none',
      report: gate.steps.flatMap(({ junit }) => junit ?? []).join(', '),
      'test paths': testPaths?.join(', '),
      mirror: mirror?.url,
    }),
  ];
}

function trialLines(run: GateRunView): Lines {
  if (run.state === 'green') return 'The gate passes on the tip.';
  if (!run.endedAt) return `The gate is still running. To watch it: landgate gate log ${run.run} --follow`;
  return gateRunLines(run);
}

/** `up` exits 0 whatever the trial gave, so a script learns of a failure only from what is printed. */
export function trialWarnings(project: string, run: GateRunView | null): string[] {
  if (!run?.endedAt || run.state === 'green') return [];
  const mend = `If the command is at fault: landgate project set ${project} --gate 'COMMAND'`;
  return [`The gate does not pass on the tip: ${run.run} is ${run.state}. Nothing lands until it passes. ${mend}`];
}

export function upLines(outcome: UpOutcome, plan: Plan | undefined, origin: string | undefined): Lines {
  const { url, project, started, gate, warnings } = outcome;
  const worktree = shellWord(relative('.', `${plan?.from}-1`));
  const next = [
    [`git worktree add ${worktree} && cd ${worktree} && landgate attach`, '# a checkout for an agent'],
    ['landgate inbox', '# what waits for you'],
  ];
  return [
    `Landgate is ${started ? '' : 'already '}running at ${url}.`,
    started && facts({ home: outcome.home, log: outcome.log }),
    plan ? planLines(project, plan) : `This repository is the project ${project}.`,
    gate && trialLines(gate),
    warnings.map((warning) => `Warning: ${oneLine(warning)}`),
    plan &&
      origin &&
      !plan.mirror &&
      oneLine(
        `Nothing is pushed to origin. To mirror there: landgate project forge ${project} --mirror ${shellWord(origin)}`,
      ),
    plan && ['Next:', indent(table(next))],
  ];
}
