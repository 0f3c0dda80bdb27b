import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { clearScratch } from '../../src/gate/leftovers.js';
import { shipped } from '../../src/protocol/home.js';
import { gateRig, temporaryFolder, writeFiles } from './gate-rig.js';

test('a step that passes on a retry is flaky, and one that never passes is red', async () => {
  const outcome = await gateRig('none').run({
    retries: 2,
    steps: [
      { name: 'flaky', run: 'test $LANDGATE_ATTEMPT = 2' },
      { name: 'broken', run: 'false' },
    ],
  });

  expect(outcome).toMatchObject({
    state: 'red',
    steps: [
      { state: 'flaky', attempts: 2 },
      { state: 'failed', attempts: 3 },
    ],
  });
});

test('the teardown runs after green and after red, and changes neither the verdict nor its tail', async () => {
  const rig = gateRig('none');
  const teardown = 'echo $LANDGATE_RESULT; false';

  expect(await rig.run({ run: 'true', teardown })).toMatchObject({ state: 'green', logTail: null, printed: ['green'] });
  expect(await rig.run({ run: 'false', teardown })).toMatchObject({
    state: 'red',
    logTail: expect.stringMatching(/step test exited with 1$/),
    printed: ['red'],
  });
});

test('a step that is killed by a signal is red', async () => {
  expect(await gateRig('none').run('kill -KILL $$')).toMatchObject({
    state: 'red',
    logTail: expect.stringMatching(/137$/),
  });
});

test('a commit with a submodule is not checked out', async () => {
  const rig = gateRig('none');
  rig.git('update-index', '--add', '--cacheinfo', `160000,${rig.base},deep/library`);
  rig.git('commit', '-q', '-m', 'Add a submodule');

  const outcome = await rig.run('true', { commit: rig.git('rev-parse', 'HEAD') });

  expect(outcome).toMatchObject({
    state: 'red',
    steps: [],
    logTail: expect.stringContaining('submodule at deep/library'),
  });
});

test('a commit that cannot be read makes the gate unavailable', async () => {
  expect(await gateRig('none').run('true', { commit: '1'.repeat(40) })).toMatchObject({ state: 'unavailable' });
});

test('with no step to run the gate is green at once', async () => {
  const rig = gateRig('none');

  expect(await rig.run('false', { steps: [] })).toMatchObject({ state: 'green', steps: [] });
  expect(existsSync(rig.home.scratch)).toBe(false);
});

test("a run removes its checkout, and a start removes a dead service's", async () => {
  const rig = gateRig('none');
  await rig.run('mkdir -p modules/a; chmod -R a-w modules');
  await vi.waitFor(() => expect(readdirSync(rig.home.scratch)).toEqual([]), 20_000);
  writeFiles(rig.home.scratch, { 'G-9-left/checkout/.env': 'left' });

  await clearScratch(rig.home);

  expect(existsSync(rig.home.scratch)).toBe(false);
});

test('a process that exits as its run ends still removes the checkout', async () => {
  const root = temporaryFolder();
  writeFiles(root, { 'checkout/.env': 'A copied secret' });
  const program = `const { discardScratch, scratchAt } = await import(process.argv[1]);
    discardScratch(scratchAt(process.argv[2]));
    process.exit();`;

  execFileSync(process.execPath, ['--input-type=module', '-e', program, shipped('dist/gate/scratch.js'), root]);

  await expect.poll(() => existsSync(root)).toBe(false);
});
