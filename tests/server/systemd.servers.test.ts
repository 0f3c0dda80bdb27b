import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { shipped } from '../../src/protocol/home.js';
import { initHome } from '../../src/server/init-home.js';
import { killable, startRedis } from '../runners/worker-rig.js';
import { BIN, startProgram } from '../support/cli.js';
import { makeSource, scratchFolder } from '../support/team.js';

const UNITS = ['landgate.service', 'landgate-worker.service'];

test.each(UNITS)('systemd-analyze finds nothing in %s', async (unit) => {
  const argv = ['systemd-analyze', 'verify', '--recursive-errors=no', shipped('examples', unit)];
  const { status, stdout, stderr } = await startProgram(argv, { cwd: '/', env: process.env }).ended;
  expect({ status, about: (stdout + stderr).match(/.*landgate.*/g) }).toEqual({ status: 0, about: null });
});

test("the units' commands start a service and a worker, which pass a gate and end cleanly on SIGTERM", async () => {
  const redis = await startRedis();
  const root = scratchFolder();
  mkdirSync(join(root, 'bin'));
  symlinkSync(BIN, join(root, 'bin', 'landgate'));
  const startUnit = (unit: string, flags: string[], more: NodeJS.ProcessEnv = {}) => {
    const text = readFileSync(shipped('examples', unit), 'utf8').replaceAll('/var/lib', root);
    const valuesOf = (key: string) => text.match(new RegExp(`(?<=^${key}=).*`, 'gm')) ?? [];
    const cwd = join(root, valuesOf('StateDirectory').join());
    mkdirSync(cwd, { recursive: true });
    expect(valuesOf('WorkingDirectory')).toEqual([cwd]);
    const own = Object.fromEntries(valuesOf('Environment').map((pair) => pair.split('=')));
    const env = { PATH: `${root}/bin:${process.env.PATH}`, HOME: cwd, LANDGATE_REDIS_URL: redis.url, ...own, ...more };
    return killable(startProgram([...valuesOf('ExecStart').join().split(' '), ...flags], { cwd, env }));
  };
  const { token } = await initHome(join(root, 'landgate', 'home'), {});
  const service = startUnit('landgate.service', ['--port', '0', '--json']);
  const { url } = JSON.parse(await service.printed(/\n/));
  const call = connect({ url, token });
  const runner = await call('create_token', { instance: 'runner' });
  const worker = startUnit('landgate-worker.service', [], { LANDGATE_URL: url, LANDGATE_TOKEN: runner.token });
  await worker.printed(/is taking/);
  const steps = [{ name: 'test', run: `test "$PWD" = /landgate/checkout && ! ls ${root}/landgate-worker/work/repos` }];
  const { folder } = await makeSource(join(root, 'source'));
  await call('add_project', { name: 'app', from: folder, gate: { steps, runner: { kind: 'workers' } } });

  expect(await call('try_gate', { project: 'app', wait: true })).toMatchObject({ state: 'green' });

  for (const { child, ended } of [worker, service]) {
    child.kill('SIGTERM');
    expect((await ended).status).toBe(0);
  }
});
