import type { Command } from 'commander';
import type { Output } from '../../protocol/client.js';
import {
  arrivalFacts,
  arrivalTitle,
  commitFacts,
  type LabelledLines,
  neverLanded,
} from '../../protocol/commit-wording.js';
import { oneLine } from '../../protocol/plain-text.js';
import { command } from '../command.js';
import { indent, type Lines, table } from '../output.js';
import { perform } from '../service.js';

function factLines(facts: LabelledLines): Lines {
  const rows = Object.entries(facts).flatMap(([label, lines]) => lines.map((line, index) => [!index && label, line]));
  return indent(table(rows));
}

function commitLines(shown: Output<'show_commit'>): Lines {
  return [
    `${shown.commit}  ${oneLine(shown.subject)}`,
    factLines(commitFacts(shown)),
    shown.arrivals.map((arrival) => ['', arrivalTitle(arrival), factLines(arrivalFacts(arrival))]),
    shown.arrivals.length === 0 && ['', neverLanded(shown)],
  ];
}

export function register(program: Command): void {
  command(
    program,
    'audit <project> <commit>',
    'Show who wrote, reviewed, approved and tested a commit',
    'audit app 4f2a91c',
  ).action((project: string, commit: string) => perform('show_commit', { project, commit }, commitLines));
}
