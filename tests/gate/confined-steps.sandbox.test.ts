import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { gateRig, writeFiles } from './gate-rig.js';

afterEach(() => vi.unstubAllEnvs());

test("a step cannot read the home, workspaces, the saved login or a secret's file, even in a folder it may read", async () => {
  const rig = gateRig('bwrap');
  const hidden = ['home/business.json', 'workspaces/coder/token', 'config/landgate/login.json', 'key'];
  writeFiles(rig.folder, { open: 'open\n', ...Object.fromEntries(hidden.map((path) => [path, `${path}\n`])) });
  vi.stubEnv('LANDGATE_WORKSPACES', join(rig.folder, 'workspaces'));
  vi.stubEnv('XDG_CONFIG_HOME', join(rig.folder, 'config'));
  const run = `for f in open ${hidden.join(' ')}; do cat "${rig.folder}/$f" 2>/dev/null; done`;
  const env = { KEY: { fromFile: join(rig.folder, 'key') } };
  const read = async (readPaths) => (await rig.run({ run, env, readPaths }, { reviewed: false })).printed;

  expect(await read([])).toEqual([]);
  expect(await read([rig.folder])).toEqual(['open']);
  expect(await read([rig.home.root, rig.home.business])).toEqual([]);
});

test('a step cannot write the bare repository', async () => {
  const rig = gateRig('bwrap');
  const run = `objects=$(cat .git/objects/info/alternates); test -d $objects/pack && echo found
    mount -o remount,rw,bind $objects; touch $objects/added; rm -rf $objects/??
    git --git-dir='${rig.gitDir}' update-ref refs/heads/main $LANDGATE_BASE`;

  expect((await rig.run(run)).printed).toContain('found');

  expect(existsSync(join(rig.gitDir, 'objects', 'added'))).toBe(false);
  expect(rig.git('rev-parse', 'main')).toBe(rig.commit);
  expect(rig.git('fsck')).toBe('');
});

test('a step cannot use a descriptor that the service was started with', () => {
  const rig = gateRig('bwrap');
  writeFiles(rig.home.root, { 'business.json': 'private' });
  const job = JSON.stringify(rig.job('cat /proc/self/fd/200/business.json'));
  const service = [process.execPath, 'tests/gate/run-one-job.js', rig.home.root, job];

  const outcome = JSON.parse(execFileSync('bash', ['-c', 'exec "$@" 200<"$0"', rig.home.root, ...service]));

  expect(outcome).toMatchObject({ state: 'red', logTail: expect.stringContaining('Not a directory') });
});

test('network: false cuts a step off from a server that it otherwise reaches', async () => {
  const server = createServer((_request, response) => response.end()).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const run = `node -e "fetch('http://127.0.0.1:${server.address().port}').then(() => process.exit())"`;
  const rig = gateRig('bwrap');

  expect(await rig.run(run)).toMatchObject({ state: 'green' });
  expect(await rig.run({ run, network: false })).toMatchObject({
    state: 'red',
    log: expect.stringContaining('ECONNREFUSED'),
  });
});

test("the steps of a run share /tmp and their home, and the next run's do not", async () => {
  vi.stubEnv('PATH', '/usr/bin:/bin');
  const rig = gateRig('bwrap');
  const check = { name: 'check', run: 'test -f /tmp/made && test -f ~/made' };

  expect(await rig.run({ steps: [{ name: 'make', run: 'touch /tmp/made ~/made' }, check] })).toMatchObject({
    state: 'green',
  });
  expect(await rig.run({ steps: [check] })).toMatchObject({ state: 'red' });
});

test('a step cannot have the next one make folders on the host', async () => {
  const rig = gateRig('bwrap');
  writeFiles(rig.folder, { 'sdk/tool': '' });
  const outside = join(rig.folder, 'outside');
  mkdirSync(outside);
  const swap = `mv '${rig.folder}' /tmp/moved; ln -s '/oldroot${outside}' '${rig.folder}'`;
  const steps = [
    { name: 'swap', run: swap },
    { name: 'next', run: `test -f '${rig.folder}/sdk/tool'` },
  ];

  expect(await rig.run({ steps, readPaths: [join(rig.folder, 'sdk')] })).toMatchObject({ state: 'green' });
  expect(existsSync(join(outside, 'sdk'))).toBe(false);
});

test('without bubblewrap the gate is unavailable, and no step runs', async () => {
  const rig = gateRig('bwrap');
  const found = (name) => ({ link: execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim() });
  writeFiles(rig.folder, Object.fromEntries(['git', 'mkfifo', 'rm'].map((name) => [`bin/${name}`, found(name)])));
  vi.stubEnv('PATH', join(rig.folder, 'bin'));

  const outcome = await rig.run('echo ran');

  expect(outcome).toMatchObject({ state: 'unavailable', logTail: expect.stringContaining('bubblewrap'), printed: [] });
});

test.each([
  ['scratch', 'head -c 9000000 /dev/zero > big || { rm big; false; }', /disk .* is full/],
  ['logs', 'head -c 5000000 /dev/zero', /log could not be written: ENOSPC/],
])('a full disk under %s makes the gate unavailable', (folder, run, cause) => {
  const rig = gateRig('none');
  mkdirSync(rig.home[folder]);
  const smallDisk = ['--dev-bind', '/', '/', '--size', '4000000', '--tmpfs', rig.home[folder]];
  const service = [process.execPath, 'tests/gate/run-one-job.js', rig.home.root];

  const outcome = JSON.parse(execFileSync('bwrap', [...smallDisk, ...service, JSON.stringify(rig.job(run))]));

  expect(outcome).toMatchObject({ state: 'unavailable', logTail: expect.stringMatching(cause) });
});
