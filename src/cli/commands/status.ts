import type { Command } from 'commander';
import type { Output } from '../../protocol/client.js';
import { oneLine } from '../../protocol/plain-text.js';
import { command } from '../command.js';
import { indent, type Lines } from '../output.js';
import { perform } from '../service.js';
import { branchLine } from '../views/branch.js';
import { mirrorLines } from '../views/mirror.js';

function statusLines({ projects, businessProblem, inbox }: Output<'show_status'>): Lines {
  return [
    businessProblem && `The last good settings are in force. ${oneLine(businessProblem)}`,
    projects.length === 0 && 'There is no project yet. Add one with: landgate project add',
    projects.map(({ project, unavailable, branches, openTasks, queued, gating, mirror }) => [
      `${project}: ${openTasks} open, ${queued} queued, ${gating} in the gate`,
      indent([
        unavailable && `OUT OF SERVICE: ${oneLine(unavailable)}`,
        branches.map(branchLine),
        mirror && mirrorLines(mirror),
      ]),
    ]),
    inbox > 0 ? `Waiting on you: ${inbox}. See: landgate inbox` : 'Nothing waits on you.',
  ];
}

export function register(program: Command): void {
  command(program, 'status', "Show each project's branches, work and mirror at a glance", 'status').action(() =>
    perform('show_status', {}, statusLines),
  );
}
