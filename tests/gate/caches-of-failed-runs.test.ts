import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { clearScratch } from '../../src/gate/leftovers.js';
import { gateRig, writeFiles } from './gate-rig.js';

const caches = ['out', '~/.cache'];
const write = (word: string): string => `echo ${word} >> out/file; echo ${word} >> ~/.cache/file`;
const SPOIL = `${write('bad')}; echo spoiled`;

async function warmRig() {
  const rig = gateRig('none');
  await rig.run({ caches, run: write('good') });
  const cached = async () => (await rig.run({ caches, run: 'cat out/file ~/.cache/file' })).printed;
  return { ...rig, cached };
}

test.each([
  ['is red', { run: `${SPOIL}; false` }, 'red', 'the run did not pass'],
  ['runs out of time', { run: `${SPOIL}; sleep 600`, timeoutSeconds: 0.5 }, 'timeout', 'the run did not pass'],
  ['is red, with a teardown that writes', { run: 'false', teardown: SPOIL }, 'red', 'the run did not pass'],
  [
    'passes on a retry',
    { run: `test $LANDGATE_ATTEMPT = 2 || { ${SPOIL}; false; }`, retries: 1 },
    'green',
    'a step passed only',
  ],
  ['has its teardown fail', { run: 'true', teardown: `${SPOIL}; false` }, 'green', 'the teardown failed'],
])('a run that %s leaves the last good caches as they were', async (_, settings, state, reason) => {
  const rig = await warmRig();

  expect(await rig.run({ caches, ...settings })).toMatchObject({
    state,
    log: expect.stringContaining(`the cache out stays as it was before this run: ${reason}`),
  });
  expect(await rig.cached()).toEqual(['good', 'good']);
});

test('so does one that becomes unavailable between its steps', async () => {
  const rig = await warmRig();
  const steps = [
    { name: 'spoil', run: SPOIL },
    { name: 'cannot start', run: 'true\0' },
  ];

  expect(await rig.run({ caches, steps })).toMatchObject({ state: 'unavailable', printed: ['spoiled'] });
  expect(await rig.cached()).toEqual(['good', 'good']);
});

test('so does one that is cancelled', async () => {
  const rig = await warmRig();
  const cancel = new AbortController();
  const running = rig.run({ caches, run: `${SPOIL}; sleep 600` }, {}, cancel.signal);
  await rig.printed('G-2', 'spoiled');
  cancel.abort();

  expect(await running).toMatchObject({ state: 'cancelled' });
  expect(await rig.cached()).toEqual(['good', 'good']);
});

test('so does one whose service is killed', async () => {
  const rig = await warmRig();
  const job = JSON.stringify(rig.job({ caches, run: `${SPOIL}; sleep 600`, teardown: SPOIL }));
  const service = spawn(process.execPath, ['tests/gate/run-one-job.js', rig.home.root, job]);
  onTestFinished(() => void service.kill('SIGKILL'));
  await rig.printed('G-2', 'spoiled');
  service.kill('SIGKILL');
  await once(service, 'exit');
  await clearScratch(rig.home);

  expect(await rig.cached()).toEqual(['good', 'good']);
});

test('the teardown of a run that passes finds its caches, and what it does to them is kept', async () => {
  const rig = await warmRig();
  await rig.run({ caches, run: write('more'), teardown: 'sed -i /good/d out/file' });

  expect(await rig.cached()).toEqual(['more', 'good', 'more']);
});

test('a cache stored whatever the result is never read, the newest edition is, and a pass leaves only its own', async () => {
  const rig = gateRig('none');
  const store = join(rig.home.caches, 'app', '0');
  const key = createHash('sha256').update('out').digest('hex').slice(0, 16);
  const gate = { caches: ['out'], run: 'ls out' };
  writeFiles(store, { [`${key}/poison`]: '' });

  expect((await rig.run(gate)).printed).toEqual([]);

  writeFiles(store, { [`${key}.9/older`]: '', [`${key}.10/newest`]: '' });

  expect((await rig.run(gate)).printed).toEqual(['newest']);
  expect(readdirSync(store)).toEqual([`${key}.11`]);
});

test('a cache that cannot be copied starts empty, with none of the half-made copy', async () => {
  const rig = await warmRig();
  writeFiles(rig.folder, { 'bin/cp': '#!/bin/sh\n/bin/cp "$@"; echo "cp: Permission denied" >&2; exit 1\n' });
  vi.stubEnv('PATH', `${join(rig.folder, 'bin')}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());

  expect(await rig.run({ caches, run: 'ls out' })).toMatchObject({
    state: 'green',
    printed: [],
    log: expect.stringContaining('starts empty, since it could not be copied: cp: Permission denied'),
  });
});
