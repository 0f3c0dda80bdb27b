import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { initHome } from '../../src/server/init-home.js';
import { publicOrigin } from '../../src/server/public-url.js';
import { newUser } from '../support/cli.js';

test('a service with no workers and no scrape runs a gate, loads no package for them, and goes by its public URL', async () => {
  const user = newUser();
  onTestFinished(() => user.remove());
  const { token, home } = await initHome(join(user.root, 'home'), {});
  const coverage = join(user.root, 'loaded');
  Object.assign(user.shell.options.env, { NODE_V8_COVERAGE: coverage });
  const service = await user.serve('--home', home.root, '--public-url', 'https://Landgate.example.com/');
  const call = connect({ url: service.url, token });
  const add = (name: string, more = {}) => {
    const gate = { steps: [{ name: 'test', run: 'true' }], sandbox: 'none' as const, ...more };
    return call('add_project', { name, from: user.repository(name).cwd, gate });
  };

  expect(await add('app')).toMatchObject({ remote: 'https://landgate.example.com/git/app.git' });
  expect(await call('try_gate', { project: 'app', wait: true })).toMatchObject({ state: 'green' });
  await add('lib', { runner: { kind: 'workers' } });
  expect(await call('try_gate', { project: 'lib', wait: true })).toMatchObject({
    state: 'unavailable',
    logTail: expect.stringContaining('LANDGATE_REDIS_URL is not set'),
  });
  service.child.kill();
  expect((await service.ended).status).toBe(0);

  const loaded = readdirSync(coverage).map((file) => readFileSync(join(coverage, file), 'utf8'));
  const packages = new Set(loaded.join().match(/(?<=node_modules\/)[\w-]+/g));
  expect(packages).toContain('fastify');
  for (const name of ['bullmq', 'ioredis', 'prom-client', 'proxy-chain']) expect(packages).not.toContain(name);
});

test.each(['landgate.example.com', 'ftp://example.com', 'https://example.com/landgate', 'https://me@example.com', ''])(
  'the public URL "%s" is refused',
  (url) => expect(() => publicOrigin(url)).toThrow('must be http or https'),
);
