import { readdirSync, readFileSync } from 'node:fs';
import { CORE, coreProblems, landingLines, linesIn } from './core.js';
import { findCycles } from './graph.js';
import { importGraphs } from './imports.js';
import { findViolations } from './rules.js';

const files = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((file) => /\.[cm]?[jt]sx?$/.test(file))
  .map((file) => `src/${file}`)
  .sort();
const sources = new Map(files.map((file) => [file, readFileSync(file, 'utf8')]));
const { all, code } = importGraphs(sources);

const problems = [
  ...[...sources].flatMap(([file, text]) =>
    findViolations(file, text).map(({ line, problem }) => `${file}:${line}: ${problem}`),
  ),
  ...findCycles(all).map((cycle) => `An import cycle: ${cycle.join(' -> ')}`),
  ...coreProblems(sources, code),
];

if (problems.length > 0) {
  console.error(problems.join('\n'));
  process.exitCode = 1;
} else {
  console.log(`Imports point downward, with no cycle, in all ${files.length} source files.`);
  console.log(
    `The core is ${linesIn(sources, CORE)} lines in ${CORE.length} files, and land-work.ts needs ${landingLines(sources, code)} of them.`,
  );
}
