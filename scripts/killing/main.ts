import { isCount, runSeries } from './series.js';

const [count = '1000', ...rest] = process.argv.slice(2);
if (!isCount(count) || rest.length > 0) {
  console.error('Usage: scripts/chaos [KILLS]\nKILLS is a whole number above 0; the default is 1000.');
  process.exit(2);
}

const { runChaos } = await import('./chaos.js');
await runSeries('kills', Number(count), runChaos);
