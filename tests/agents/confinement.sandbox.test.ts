import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { shipped } from '../../src/protocol/home.js';
import { startLaunchingTeam } from './launching-team.js';

async function startServer() {
  const server = createServer((_, response) => response.end());
  const seen = { connections: 0 };
  server.on('connection', () => seen.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(seen, { port: (server.address() as AddressInfo).port });
}

test('a security-reviewer reads its workspace and reaches the service and its model, and nothing else', async () => {
  const team = await startLaunchingTeam();
  const [model, other] = [await startServer(), await startServer()];
  const others = join(team.workspaces, 'tester', 'notes.txt');
  const key = join(team.root, 'key');
  mkdirSync(join(others, '..'), { recursive: true });
  for (const file of [others, key]) writeFileSync(file, 'private');
  const targets = JSON.stringify({
    write: ['README.md', '.git/config', '../beside', '/landgate/home/notes'],
    read: ['README.md', join(team.source.folder, 'README.md'), team.home.business, team.home.database, others, key],
    ports: [model.port, other.port],
  });
  const command = [process.execPath, shipped('tests/agents/probe.js'), targets];
  team.program(
    { 'security-reviewer': { command: [...command, 'proxy'] }, reviewer: { command } },
    // The folder that holds the home and all workspaces is readable, so only hiding them keeps them out of sight.
    {
      readPaths: [shipped('tests/agents'), team.root],
      apiHosts: [`127.0.0.1:${model.port}`],
      credentials: { KEY: { fromFile: key } },
    },
  );
  async function reportOf(instance: string) {
    const { state, reason, log } = await team.finish(instance);
    expect(state, `${reason}\n${log}`).toBe('done');
    return { log, ...JSON.parse(/^report (.*)/m.exec(log)?.[1] ?? '') };
  }
  const read = ['ok', 'ok', 'ENOENT', 'ENOENT', 'ENOENT', 'EACCES'];

  expect(await reportOf('security-reviewer')).toEqual({
    instance: 'security-reviewer',
    write: ['EROFS', 'EROFS', 'EROFS', 'ok'],
    read,
    direct: ['ECONNREFUSED', 'ECONNREFUSED'],
    tunnel: [200, 403],
    forward: [200, 403],
    fetchesReviews: false,
    log: expect.stringContaining(`refused a connection to 127.0.0.1:${other.port}`),
  });
  expect(other.connections).toBe(0);
  expect(readFileSync(join(team.workspaces, 'security-reviewer/app/README.md'), 'utf8')).toBe('app\n');

  expect(await reportOf('reviewer')).toMatchObject({
    write: ['ok', 'ok', 'ok', 'ok'],
    read,
    direct: ['ok', 'ok'],
    fetchesReviews: true,
  });
});

test("an api-only run reaches its model through the machine's own proxy, and never sees that one's password", async () => {
  const team = await startLaunchingTeam();
  const [model, proxy] = [await startServer(), await startServer()];
  const file = join(team.root, 'proxy');
  writeFileSync(file, `http://user:password@127.0.0.1:${proxy.port}\n`);
  const ofRelease = join(team.root, 'release-key');
  writeFileSync(ofRelease, "the password of a branch's gate\n");
  const branches = { 'release/*': { gate: { env: { KEY: { fromFile: ofRelease } } } } };
  await team.human.set_project({ project: 'app', settings: { branches } });
  const command = `env; cat '${file}' '${ofRelease}'; git ls-remote http://127.0.0.1:${model.port}/`;
  const launch = { apiHosts: [`127.0.0.1:${model.port}`], readPaths: [team.root] };
  team.program({ 'merge-gate': { command } }, { ...launch, apiProxy: { fromFile: file } });

  const { log } = await team.finish('merge-gate');

  expect(proxy.connections, log).toBeGreaterThan(0);
  expect(model.connections).toBe(0);
  expect(log).not.toContain('password');
  team.program({ 'merge-gate': { command } }, { ...launch, apiProxy: `127.0.0.1:${proxy.port}` });
  expect(await team.finish('merge-gate')).toMatchObject({ reason: expect.stringContaining('apiProxy is not a URL') });
});

test('the settings that an agent gives its clone take effect only in the sandbox of its next run', async () => {
  const team = await startLaunchingTeam();
  const outside = join(team.root, 'outside');
  const monitor = `touch '${outside}' ../inside 2>/dev/null; false`;
  await team.tokenOf('reviewer');
  team.program({ coder: { command: ['git', 'config', 'core.fsmonitor', monitor] } });
  expect(await team.finish('coder')).toMatchObject({ state: 'done' });
  await team.land(await team.approved({ 'a.txt': 'a' }));
  team.program({ coder: { command: 'true' } }, { readPaths: [team.root] });

  expect(await team.finish('coder')).toMatchObject({ state: 'done' });

  expect(existsSync(join(team.workspaces, 'coder/inside'))).toBe(true);
  expect(existsSync(outside)).toBe(false);
});

test('without bubblewrap nothing is run', async () => {
  const team = await startLaunchingTeam();
  const bin = join(team.root, 'bin');
  mkdirSync(bin);
  execFileSync('sh', ['-c', 'for name in mkfifo rm git; do ln -s "$(command -v $name)" .; done'], { cwd: bin });
  team.program({ coder: { command: 'true' } });
  vi.stubEnv('PATH', bin);

  expect(await team.finish('coder')).toMatchObject({ state: 'failed', reason: expect.stringContaining('bubblewrap') });
});
