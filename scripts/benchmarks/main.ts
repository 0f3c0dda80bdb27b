import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { Argument, Command } from 'commander';
import { chart } from './chart.js';
import { crowd } from './crowd.js';
import { type Figure, isMet, TABLE_HEAD, tableRow } from './figure.js';
import { growth } from './growth.js';
import { idle } from './idle.js';
import { drain, land, landInLargeTree } from './landing.js';
import { run } from './measure.js';
import { memory } from './memory.js';
import { gate, startUp } from './overheads.js';
import { push } from './pushing.js';

const CASES = {
  land,
  drain,
  push,
  gate,
  'start-up': startUp,
  memory,
  growth,
  'large-tree': landInLargeTree,
  crowd,
  idle,
};

const command = new Command('scripts/bench')
  .description('Measure Landgate beside plain git, gitolite and Gitea. Exits with 1 if a target is missed.')
  .addArgument(new Argument('[cases...]', 'default: all').choices(Object.keys(CASES)))
  .option('--chart <file>', 'draw the figures as SVG')
  .parse();

// Each service that is started adds listeners for the exit and for signals.
process.setMaxListeners(0);

const git = (await run('git', ['--version'])).stdout.trim();
const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${hardware}, load average ${loadavg()[0]?.toFixed(1)}, Node ${process.version}, ${git}\n\n${TABLE_HEAD}`);

const figures: Figure[] = [];
for (const [name, measure] of Object.entries(CASES)) {
  if (command.args.length > 0 && !command.args.includes(name)) continue;
  const measured = await measure();
  for (const figure of measured) console.log(tableRow(figure));
  figures.push(...measured);
}
console.log(`\nIt took ${Math.round(performance.now() / 1000)} s.`);
const { chart: file } = command.opts<{ chart?: string }>();
if (file) writeFileSync(file, chart(figures));
if (!figures.every(isMet)) process.exitCode = 1;
