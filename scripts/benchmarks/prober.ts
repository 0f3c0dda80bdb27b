// A program that times `whoami` at each connection that its parent sends, until the next message. It does nothing else,
// so that no work of the benchmark's own is in the times.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Connection, connect } from '../../src/protocol/client.js';
import { timed } from './measure.js';

const PAUSE_MS = 10;
const WARM_UP_CALLS = 200;

process.on('disconnect', () => process.exit());
process.send?.('started');
const [connections] = (await once(process, 'message')) as [Connection[]];
const calls = connections.map((connection) => () => connect(connection)('whoami', {}));
for (const call of calls) for (let count = 0; count < WARM_UP_CALLS; count++) await call();

const stopped = new AbortController();
process.once('message', () => stopped.abort());
process.send?.('probing');
const probes = calls.map(async (call) => {
  const samples: number[] = [];
  while (!stopped.signal.aborted) {
    samples.push(await timed(call));
    await sleep(PAUSE_MS);
  }
  return samples;
});
process.send?.(await Promise.all(probes));
