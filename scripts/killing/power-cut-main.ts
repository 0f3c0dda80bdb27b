import { UNSYNCED } from './no-syncs.js';
import { isCount, runSeries } from './series.js';

const args = process.argv.slice(2);
const unsynced = UNSYNCED.find((whose) => args.includes(`--no-syncs=${whose}`));
const [count = '200', ...rest] = args.filter((arg) => !unsynced || arg !== `--no-syncs=${unsynced}`);
if (!isCount(count) || rest.length > 0) {
  console.error(`Usage: scripts/power-cut [CUTS] [--no-syncs=${UNSYNCED.join('|')}]
CUTS is a whole number above 0; the default is 200. Without syncs the series should fail.`);
  process.exit(2);
}

const { runPowerCuts } = await import('./power-cuts.js');
await runSeries('power cuts', Number(count), (folder, options) => runPowerCuts(folder, options, unsynced));
