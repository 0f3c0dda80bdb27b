import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { gateRig, temporaryFolder, writeFiles } from './gate-rig.js';

function gateWithSecrets(run) {
  const folder = temporaryFolder();
  writeFiles(folder, {
    key: '\ufefffrom-a-file\r\n',
    env: 'DEBUG=true\r\nDB="in-dotenv" # local\r\n',
    open: 'no secret\n',
  });
  vi.stubEnv('SERVICE_KEY', 'from-the-service');
  onTestFinished(() => vi.unstubAllEnvs());
  return {
    steps: [{ name: 'test', run, env: { A: { value: 'written-out' } } }],
    env: { B: { fromEnv: 'SERVICE_KEY' }, C: { fromFile: join(folder, 'key') }, D: { value: 'plain', secret: false } },
    copyFiles: [
      { from: join(folder, 'env'), to: 'config/.env' },
      { from: join(folder, 'open'), to: 'open', secret: false },
    ],
  };
}

test('a reviewed run gets the secrets, and its log shows none', async () => {
  const gate = gateWithSecrets(`echo $A $B $C $D; cut -s -d'"' -f2 config/.env; echo true; cat open; false`);

  const outcome = await gateRig('none').run(gate);

  expect(outcome.printed).toEqual(['*** *** *** plain', '***', 'true', 'no secret']);
  expect(outcome.logTail).toContain('*** *** *** plain');
});

test('a run that is not reviewed gets no secret', async () => {
  const outcome = await gateRig('none').run(gateWithSecrets('echo "[$A$B$C]" $D; ls'), { reviewed: false });

  expect(outcome.printed).toEqual(['[] plain', 'base.txt', 'change.txt', 'open']);
  expect(outcome.log).toContain('secrets are withheld');
});

test.each([
  [{ env: { KEY: { fromEnv: 'NOT_SET_ANYWHERE' } } }, 'KEY needs NOT_SET_ANYWHERE'],
  [{ env: { KEY: { fromFile: '/no/such/key' } } }, 'KEY names /no/such/key'],
  [{ env: { KEY: 'a\0b' } }, 'KEY holds a NUL'],
  [{ copyFiles: [{ from: '/no/such/env', to: '.env' }] }, 'copyFiles names /no/such/env'],
  [{ copyFiles: [{ from: '/usr', to: '.env' }] }, '/usr, which is not a file'],
  [{ readPaths: ['/no/such/sdk'] }, 'readPaths names /no/such/sdk'],
])('with %j the gate is unavailable, and says why', async (settings, cause) => {
  const outcome = await gateRig('none').run({ run: 'false', ...settings });

  expect(outcome).toMatchObject({ state: 'unavailable', logTail: expect.stringContaining(cause) });
});

test('a copied file is never written through a link in the commit', async () => {
  const outside = temporaryFolder();
  writeFiles(outside, { kept: 'kept', source: 'copied\n' });
  const rig = gateRig('none', { '.env': { link: join(outside, 'kept') }, config: { link: outside } });
  const copyTo = (to) =>
    rig.run({ run: 'cat .env', copyFiles: [{ from: join(outside, 'source'), to, secret: false }] });

  expect(await copyTo('.env')).toMatchObject({ state: 'green', printed: ['copied'] });
  expect(await copyTo('config/kept')).toMatchObject({ state: 'red', logTail: expect.stringContaining('config/kept') });
  expect(readFileSync(join(outside, 'kept'), 'utf8')).toBe('kept');
});

const tally = {
  caches: ['build/cache', '~/.cache'],
  run: 'for f in build/cache/runs "$HOME/.cache/runs"; do echo $LANDGATE_GATE_RUN >> "$f"; echo $(cat "$f"); done',
};

test('caches last from run to run, and a run that does not keep them reads them and changes nothing', async () => {
  const rig = gateRig('none');
  await rig.run(tally);

  expect((await rig.run(tally, { keepsCaches: false, reviewed: false })).printed).toEqual(['G-1 G-2', 'G-1 G-2']);
  expect((await rig.run(tally)).printed).toEqual(['G-1 G-3', 'G-1 G-3']);
});

test('a run that does not keep its caches cannot be the first to fill one', async () => {
  const rig = gateRig('none');
  await rig.run(tally, { keepsCaches: false, reviewed: false });

  expect((await rig.run(tally)).printed).toEqual(['G-2', 'G-2']);
});

test('a cold slot starts from the latest warm one of its project, and then has caches of its own', async () => {
  const rig = gateRig('none');
  const seen = [];
  for (const fields of [{}, { slot: 1 }, { project: 'other' }, {}, { slot: 1 }, { slot: 2 }])
    seen.push((await rig.run(tally, fields)).printed[0]);

  expect(seen).toEqual(['G-1', 'G-1 G-2', 'G-3', 'G-1 G-4', 'G-1 G-2 G-5', 'G-1 G-2 G-5 G-6']);
});

test('a job has caches of its own in every slot, which it loses when its inputs change', async () => {
  const rig = gateRig('none');
  const job = (name, inputs = ['base.txt']) => ({ name, inputs });
  const runs = [{}, { job: job('a') }, { job: job('b') }, { job: job('a'), slot: 1 }, { job: job('a', ['*']) }];
  const seen = [];
  for (const fields of [...runs, { slot: 1 }]) seen.push((await rig.run(tally, fields)).printed[0]);

  expect(seen).toEqual(['G-1', 'G-2', 'G-3', 'G-2 G-4', 'G-5', 'G-1 G-6']);
});

test('over maxCacheMegabytes the oldest caches go, and one that is too large alone starts afresh', async () => {
  const rig = gateRig('none');
  const run = (name, kilobytes, maxCacheMegabytes = 1) =>
    rig.run(
      {
        run: `echo $(ls ~/cache) .; head -c ${kilobytes * 1024} /dev/urandom > ~/cache/$LANDGATE_GATE_RUN`,
        caches: ['~/cache'],
        maxCacheMegabytes: maxCacheMegabytes || undefined,
      },
      { job: { name, inputs: ['*'] } },
    );
  await run('a', 400, 0);
  await run('b', 400);

  expect((await run('c', 400)).log).toContain('the oldest caches (1) are dropped');
  expect((await run('a', 0)).printed).toEqual(['.']);
  const grown = await run('b', 700);
  expect(grown).toMatchObject({ state: 'green', printed: ['G-2 .'] });
  expect(grown.log).toContain('the cache ~/cache is dropped: it has 2 MB');
  expect([(await run('b', 0)).printed, (await run('c', 0)).printed]).toEqual([['.'], ['G-3 .']]);
});

test('where the gate has a secret, a run that is not reviewed finds its caches empty', async () => {
  const rig = gateRig('none');
  const gate = { ...tally, env: { KEY: { value: 'could-be-cached' } } };
  await rig.run(gate);

  expect((await rig.run(gate, { keepsCaches: false, reviewed: false })).printed).toEqual(['G-2', 'G-2']);
});

test("a cache never replaces the commit's files or goes through its links", async () => {
  const outside = temporaryFolder();
  const rig = gateRig('none', { build: { link: outside }, 'vendor/own': 'own' });

  const outcome = await rig.run({ caches: ['build/cache', 'vendor'], run: 'ls build/; ls vendor' });

  expect(outcome).toMatchObject({ state: 'green', printed: ['own'] });
  expect(outcome.log.match(/the cache \S+ is not used/g)).toHaveLength(2);
  expect(readdirSync(outside)).toEqual([]);
});

test.each(['build', 'build/cache'])('a step that turns %s into a link keeps nothing by it', async (path) => {
  const outside = temporaryFolder();
  mkdirSync(join(outside, 'cache'));
  const rig = gateRig('none');

  await rig.run({ caches: ['build/cache'], run: `rm -r ${path}; ln -s '${outside}' ${path}` });

  expect(readdirSync(outside)).toEqual(['cache']);
  expect(await rig.run({ caches: ['build/cache'], run: 'ls build/cache/' })).toMatchObject({
    state: 'green',
    printed: [],
  });
});
