import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { GitPool } from '../../src/git/git-pool.js';
import { DEADLINES } from '../../src/protocol/limits.js';

const LONG = ['receive-pack', 'fetch', 'repack'];

/** Asks for more places than the pool has, for each command, and never leaves one. Returns the number that it got. */
async function crowd(pool: GitPool, projects: string[], commands: string[]) {
  const givenUp = new AbortController();
  setMaxListeners(0, givenUp.signal);
  let admitted = 0;
  for (const project of projects)
    for (const command of commands)
      for (let count = 0; count < 20; count++)
        pool.enter(project, [command], { signal: givenUp.signal }).then(
          () => admitted++,
          () => {},
        );
  await setImmediate();
  givenUp.abort();
  return admitted;
}

test.each([8, 16, 256])('in a pool of %i, a project whose gits all stall leaves room for every kind', async (size) => {
  for (const command of [...LONG, 'rev-parse']) {
    const pool = new GitPool(size);
    await crowd(pool, ['stalled'], [...LONG, 'rev-parse']);

    expect(await crowd(pool, ['other'], [command]), command).toBeGreaterThan(0);
  }
});

test('long commands of many projects leave room for what hooks run, and the pool is never overfilled', async () => {
  const pool = new GitPool(16);
  const projects = Array.from('abcdefgh');

  expect(await crowd(pool, projects, LONG)).toBe(14);
  expect(await crowd(pool, projects, ['rev-list'])).toBe(2);
});

test('a place that is left goes to the first in line, and the wait of the rest has a deadline', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const pool = new GitPool(8);
  const enter = () => pool.enter('app', ['rev-parse']);
  const [leave] = await Promise.all([enter(), enter()]);
  const waits = Promise.allSettled([enter(), enter()]);

  leave();
  vi.advanceTimersByTime(DEADLINES.gitCommand * 1000);

  expect(await waits).toMatchObject([{ status: 'fulfilled' }, { reason: { timedOut: true, killed: false } }]);
});

test('the kept process that was used longest ago makes room for a new one', async () => {
  const pool = new GitPool(8);
  const stopped: number[] = [];
  const kept = Array.from({ length: 8 }, (_, index) => ({ stop: () => void stopped.push(index) }));
  for (const idle of kept) pool.park(idle);
  pool.unpark(kept[0]!);
  pool.park(kept[0]!);

  await pool.enter('app', ['rev-parse']);
  pool.makeRoom();

  expect(stopped).toEqual([1]);
  expect(pool.unpark(kept[1]!)).toBe(false);
});
