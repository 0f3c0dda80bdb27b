import { availableParallelism, loadavg } from 'node:os';
import { Command, Option } from 'commander';
import { startLocalService } from '../local-service.js';
import { gatherTeam } from '../team.js';
import { CASES } from './cases.js';
import type { Bench } from './drain.js';

const { only, ...options } = new Command('scripts/bench-queue')
  .description('Drain queues through a real service. Exits with 1 if a target is missed or the wrong changes land.')
  .option('--seed <text>', 'picks the changes that fail, and their packages', '1')
  .option('--stretch <factor>', 'make every step this many times as long', Number, 1)
  .addOption(new Option('--sandbox <kind>', "the gate's sandbox").choices(['bwrap', 'none']).default('bwrap'))
  .addOption(new Option('--only <cases...>', 'run these cases').choices(Object.keys(CASES)))
  .parse()
  .opts<Pick<Bench, 'seed' | 'sandbox' | 'stretch'> & { only?: string[] }>();

console.log(
  `Seed ${options.seed}, stretch ${options.stretch}, sandbox ${options.sandbox}, ${availableParallelism()} cores\n`,
);
console.log('| What | Landgate | At most | Beside | Load | |\n| --- | --- | --- | --- | --- | --- |');
const service = await startLocalService('bench-queue');
try {
  const bench = { ...options, team: await gatherTeam(service), folder: service.folder };
  for (const [name, measure] of Object.entries(CASES)) {
    if (only && !only.includes(name)) continue;
    for (const { what, value, most, beside } of await measure(bench)) {
      const figures = [value, most].map((number) => Number(number.toFixed(2)));
      const cells = [what, ...figures, beside, loadavg()[0]?.toFixed(1), value <= most ? 'met' : '**missed**'];
      console.log(`| ${cells.join(' | ')} |`);
      if (value > most) process.exitCode = 1;
    }
  }
} finally {
  await service.stop();
}
