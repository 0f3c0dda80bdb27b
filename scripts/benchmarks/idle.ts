import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIFE_MS } from '../../src/git/kept-process.js';
import type { Figure } from './figure.js';
import { inLargeHome, PROJECTS } from './large-home.js';
import { timed } from './measure.js';

/** By then the kept gits of the set-up have ended, whose whole time would count, and its garbage has been collected. */
const SETTLE_MS = LIFE_MS + 5000;
const WATCH_MS = 30_000;
const MS_PER_TICK = 10;

/** Of all its threads, and of the children that it has waited for. */
function processorMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/.*\) /, '').split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * MS_PER_TICK, 0);
}

export function idle(): Promise<Figure[]> {
  return inLargeHome(0, async ({ service }) => {
    await sleep(SETTLE_MS);
    const before = processorMs(service.pid);
    const watched = await timed(() => sleep(WATCH_MS));
    const value = (100 * (processorMs(service.pid) - before)) / watched;
    const reference = { name: 'the budget', value: 2 };
    return [{ what: `A core, with ${PROJECTS} idle projects`, unit: '%', value, reference, most: 1 }];
  });
}
