import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect as connectTls } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { initHome } from '../../src/server/init-home.js';
import { startService } from '../../src/server/start-service.js';
import { killable, PATIENCE, startRedis } from '../runners/worker-rig.js';
import { makeCertificate } from '../support/certificate.js';
import { newUser } from '../support/cli.js';
import { scratchFolder } from '../support/team.js';

test('the command line, git and a worker all work over TLS, once they trust the certificate', async () => {
  const redis = await startRedis();
  const user = newUser();
  onTestFinished(() => user.remove());
  Object.assign(user.shell.options.env, { LANDGATE_REDIS_URL: redis.url });
  const { cert, key } = makeCertificate(user.root, 'first');
  const { token, home } = await initHome(join(user.root, 'home'), {});
  const { url } = await user.serve('--home', home.root, '--tls-cert', cert, '--tls-key', key);
  const call = connect({ url: `unix:${home.socket}`, token });
  const gate = {
    steps: [{ name: 'test', run: 'true' }],
    sandbox: 'none' as const,
    runner: { kind: 'workers' as const },
  };
  const { remote } = await call('add_project', { name: 'app', from: user.repository('app').cwd, gate });
  expect(remote).toMatch(/^https:\/\/127\.0\.0\.1:\d+\/git\/app\.git$/);
  await expect(connect({ url, token })('whoami', {})).rejects.toThrow('set NODE_EXTRA_CA_CERTS');

  const trusting = user.shell.with({ LANDGATE_URL: url, NODE_EXTRA_CA_CERTS: cert, GIT_SSL_CAINFO: cert });
  const as = async (instance: string) =>
    trusting.with({ LANDGATE_TOKEN: (await call('create_token', { instance })).token });
  const coder = await as('coder');
  const workspace = coder.in(await coder.landgate('workspace', 'open', 'app'));
  workspace.commit({ a: 'a' });
  expect(await workspace.landgate('submit')).toBe('T-1/1');

  const worker = killable((await as('runner')).start('worker'));
  await worker.printed(/is taking/);
  expect(await call('try_gate', { candidate: 'T-1/1', wait: true })).toMatchObject({ state: 'green' });
});

test('a renewed certificate is served once its key is there too, and files that do not fit are refused', async () => {
  const folder = scratchFolder();
  const [first, second] = [makeCertificate(folder, 'first'), makeCertificate(folder, 'second')];
  const ca = [first, second].map(({ cert }) => readFileSync(cert));
  const { home } = await initHome(join(folder, 'home'), {});
  const start = (tls: typeof first) => startService({ home: home.root, port: 0, tls });
  const empty = join(folder, 'empty');
  writeFileSync(empty, '');
  for (const key of [second.key, first.cert, empty, join(folder, 'missing')]) {
    await expect(start({ cert: first.cert, key })).rejects.toThrow(`${key} are not a certificate and its key`);
  }

  const service = await start(first);
  onTestFinished(() => service.stop());
  const served = async () => {
    const socket = connectTls({ host: '127.0.0.1', port: Number(new URL(service.url).port), ca });
    await once(socket, 'secureConnect');
    const name = socket.getPeerCertificate().subject.CN;
    socket.destroy();
    return name;
  };
  copyFileSync(second.cert, first.cert);
  expect(await served()).toBe('first');
  writeFileSync(first.key, `\uFEFF${readFileSync(second.key, 'utf8').replaceAll('\n', '\r\n')}`);
  await expect.poll(served, PATIENCE).toBe('second');
});
