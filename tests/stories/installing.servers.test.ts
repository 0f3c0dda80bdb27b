import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../scripts/free-port.js';
import { isolatedEnv } from '../../scripts/isolated-env.js';
import { connect } from '../../src/protocol/client.js';
import { shipped } from '../../src/protocol/home.js';
import { startProgram } from '../support/cli.js';
import { makeSource, scratchFolder } from '../support/team.js';

const SLOW = { timeout: 1_200_000 };

async function run(argv: string[], cwd: string, env: NodeJS.ProcessEnv) {
  const { child, ended } = startProgram(argv, { cwd, env });
  child.stdin.end();
  const { status, stdout, stderr } = await ended;
  expect(status, `${argv.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout.trim();
}

/** The checkout as a clone would have it: nothing built, nothing installed. Other tests are using the real one's dist/. */
async function freshCopy(folder: string) {
  const left = ['.git', 'node_modules', 'dist'].map((name) => shipped(name));
  cpSync(shipped(), folder, { recursive: true, filter: (path) => !left.includes(path) });
  return (await makeSource(folder, {})).folder;
}

/**
 * better-sqlite3's installer downloads its binding or, failing that, compiles for minutes. It first looks in a local
 * folder, and is given the checkout's binding there. Everything else is installed as a user's npm would.
 */
function npmEnv(root: string) {
  const sqlite = shipped('node_modules', 'better-sqlite3');
  const { version } = JSON.parse(readFileSync(join(sqlite, 'package.json'), 'utf8'));
  const archive = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  execFileSync('tar', ['-czf', join(root, archive), '-C', sqlite, 'build/Release/better_sqlite3.node']);
  return {
    ...process.env,
    PATH: pathWithoutCheckout(),
    npm_config_better_sqlite3_local_prebuilds: root,
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
  };
}

/** `npm test` puts the checkout's own tools on the PATH. */
function pathWithoutCheckout() {
  return (process.env.PATH ?? '')
    .split(':')
    .filter((folder) => !folder.endsWith('node_modules/.bin'))
    .join(':');
}

/** The README's first steps, with the `landgate` of this prefix. */
async function landsAChange(prefix: string, root: string) {
  const home = join(root, 'user');
  mkdirSync(home);
  const env = { ...isolatedEnv(home), PATH: `${join(prefix, 'bin')}:${pathWithoutCheckout()}` };
  const { token } = JSON.parse(await run(['landgate', 'init', '--solo', '--json'], home, env));
  const service = startProgram(['landgate', 'serve', '--port', '0', '--json'], { cwd: home, env });
  onTestFinished(async () => {
    if (service.child.kill()) await once(service.child, 'close');
  });
  const { url } = JSON.parse((await service.printed(/\n/)).split('\n')[0]!);
  const person = (cwd: string, ...args: string[]) =>
    run(['landgate', ...args], cwd, { ...env, LANDGATE_URL: url, LANDGATE_TOKEN: token });

  const app = await makeSource(join(home, 'app'));
  await person(home, 'project', 'add', 'app', '--from', 'app', '--gate', 'test -f ready', '--sandbox', 'none');
  await person(app.folder, 'attach', 'app', '--as', 'coder-1');
  await app.commit({ ready: 'yes' });
  expect((await app.attempt('push', 'landgate', 'HEAD:main')).stderr).toContain('landgate: protected-branch');
  expect(await run(['landgate', 'submit'], app.folder, env)).toBe('T-1/1');
  await person(home, 'approve', 'T-1', '--yes');

  const landed = async () => {
    await app.git('fetch', 'landgate');
    return app.git('log', '-1', '--format=%B', 'landgate/main');
  };
  await expect.poll(landed, { timeout: 60_000, interval: 200 }).toContain('Landgate-Candidate: T-1/1');
  expect(await app.git('show', 'landgate/main:ready')).toBe('yes');

  // What is loaded late, or is not JavaScript, must have been packed too.
  expect(await (await fetch(`${url}/`)).text()).toContain('<script');
  const installed = join(prefix, 'lib', 'node_modules', 'landgate');
  const late = ['./dist/mcp/server.js', './dist/runners/worker/start-worker.js', 'landgate'];
  await run(['node', '--input-type=module', '-e', late.map((name) => `import '${name}';`).join('')], installed, env);
  return { ...env, LANDGATE_URL: url, LANDGATE_TOKEN: token };
}

/** A plain install has no Redis client. Whatever needs one names the command that brings it, and that command works. */
async function addsRedisPackages(prefix: string, root: string, env: NodeJS.ProcessEnv, npm: NodeJS.ProcessEnv) {
  const answer = async (args: string[], more = {}) =>
    JSON.parse(
      (await startProgram(['landgate', ...args, '--json'], { cwd: root, env: { ...env, ...more } }).ended).stdout,
    );
  const call = connect({ url: `${env.LANDGATE_URL}`, token: `${env.LANDGATE_TOKEN}` });
  const { token } = await call('create_token', { instance: 'runner' });
  const worker = ['worker', '--redis', `redis://127.0.0.1:${await freePort()}`];
  const gate = { steps: [{ name: 'test', run: 'true' }], runner: { kind: 'workers' as const } };
  await call('add_project', { name: 'far', from: join(root, 'user', 'app'), gate });
  for (const name of ['bullmq', 'ioredis'])
    expect(existsSync(join(prefix, 'lib/node_modules/landgate/node_modules', name))).toBe(false);

  const { error } = await answer(worker, { LANDGATE_TOKEN: token });
  const install = /npm install --global 'bullmq@.+' 'ioredis@.+'$/.exec(error.next)?.[0] ?? error.next;
  expect(await call('try_gate', { project: 'far', wait: true })).toMatchObject({
    state: 'unavailable',
    logTail: expect.stringContaining(install),
  });
  expect((await answer(['doctor'])).checks).toContainEqual({
    name: 'far: runner',
    state: 'failed',
    detail: expect.stringContaining(install),
  });

  await run(['sh', '-c', install], root, { ...npm, npm_config_prefix: prefix });
  expect((await answer(worker, { LANDGATE_TOKEN: token })).error.message).toContain('ECONNREFUSED');
}

test('installed from the tarball of `npm pack`, it lands a change, and says what workers need', SLOW, async () => {
  const root = scratchFolder();
  const [copy, prefix, env] = [await freshCopy(join(root, 'copy')), join(root, 'prefix'), npmEnv(root)];
  symlinkSync(shipped('node_modules'), join(copy, 'node_modules'));
  const [{ filename }] = JSON.parse(await run(['npm', 'pack', '--json', '--pack-destination', root], copy, env));
  await run(['npm', 'install', '--global', '--engine-strict', '--prefix', prefix, `./${filename}`], root, env);
  await addsRedisPackages(prefix, root, await landsAChange(prefix, root), env);
});

test('installed from a git URL, it lands a change', SLOW, async () => {
  const root = scratchFolder();
  const [copy, prefix, env] = [await freshCopy(join(root, 'copy')), join(root, 'prefix'), npmEnv(root)];
  await run(['npm', 'install', '--global', '--prefix', prefix, '--install-links', `git+file://${copy}`], root, env);
  await landsAChange(prefix, root);
});
