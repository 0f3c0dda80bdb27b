import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { converse, newcomer, occupy, UP } from './up-rig.js';

test('more repositories join a home by a person only, each under a name of its own', async () => {
  const { repository, shell, root, projects } = newcomer();
  const app = repository('one/app', { 'sub/a.txt': 'a' });
  const twin = repository('two/app');
  const { url } = await app.in(join(app.cwd, 'sub')).json(...UP);
  app.git('worktree', 'add', '--quiet', '../side');
  const side = app.in(join(root, 'one/side'));
  const config = app.git('config', '--local', '--list');
  for (const again of [app, side.atTerminal()]) {
    expect(await again.json('up', '--gate', 'false')).toMatchObject({
      url,
      project: 'app',
      started: false,
      imported: false,
      warnings: [expect.stringContaining('keeps the settings')],
    });
  }
  expect(app.git('config', '--local', '--list')).toBe(config);

  expect(await twin.refusal(...UP, '--yes')).toMatchObject({ code: 'people-only' });
  expect(twin.git('remote')).toBe('');
  expect(await twin.atTerminal().refusal(...UP, '--project', 'app')).toMatchObject({ code: 'already-exists' });
  expect(await twin.atTerminal().json(...UP)).toMatchObject({ url, project: 'app-2' });

  shell.git('clone', '--quiet', app.cwd, 'copy');
  const copy = shell.in(join(root, 'copy')).atTerminal();
  expect(await copy.json(...UP, '--project', 'app')).toMatchObject({ project: 'app', imported: false });
  expect(Object.keys(projects())).toEqual(['app', 'app-2']);
  expect(projects().app.gate.steps).toEqual([]);
});

test('after down the port is kept if it is free, and otherwise every checkout follows the service', async () => {
  const { repository, shell, root, home } = newcomer();
  const [app, other] = [repository('app'), repository('other')];
  const { url } = await app.json(...UP);
  await other.atTerminal().json(...UP);
  const [agent, later] = ['app-1', 'app-2'].map((name) => {
    app.git('worktree', 'add', '--quiet', `../${name}`);
    return app.in(join(root, name));
  });
  await agent!.landgate('attach');
  const workspace = shell.in((await shell.atTerminal().json('workspace', 'open', 'app')).path);

  expect(await app.json('down')).toMatchObject({ stopped: true });
  expect(await app.json('down')).toMatchObject({ stopped: false });
  expect(await agent!.json('up', '--port', '0')).toMatchObject({ url, project: 'app', started: true });
  await app.landgate('down');

  const port = await occupy(Number(new URL(url).port));
  expect((await app.atTerminal().run('inbox')).stdout).toContain(home.socket);
  expect((await app.refusal('up', '--port', String(port))).message).toContain('EADDRINUSE');
  const moved = await other.json('up', '--port', '0');
  expect(moved).toMatchObject({ project: 'other', warnings: [] });
  expect(moved.url).not.toBe(url);

  agent!.git('fetch', 'landgate');
  agent!.write({ 'a.txt': 'a' });
  expect(await agent!.landgate('submit', '-m', 'Add a')).toBe('T-1/1');
  await later!.landgate('attach');
  workspace.git('fetch');
  expect(await converse(app, ['git', 'pull'])).toMatchObject({ status: 0 });
  expect(app.git('config', '--local', '--list')).not.toContain(url);
});

test("up uses a team's running service and its project, and down leaves that service alone", async () => {
  const { repository, shell, serve, projects, home } = newcomer();
  const [app, other] = [repository('app'), repository('other')];
  const { token } = await shell.json('init');
  expect(await app.refusal(...UP, '--yes')).toMatchObject({ code: 'people-only' });
  const { url } = await serve('--quiet');
  const person = shell.with({ LANDGATE_TOKEN: token });
  await person.landgate('project', 'add', 'shop', '--from', app.cwd, '--no-gate', '--sandbox', 'none');

  expect(await person.in(app.cwd).json('up')).toMatchObject({ url, project: 'shop', started: false, imported: false });
  other.git('remote', 'add', 'landgate', 'file:///nowhere');
  expect(await person.in(other.cwd).refusal(...UP)).toMatchObject({ code: 'already-exists' });
  expect(Object.keys(projects())).toEqual(['shop']);
  expect(await app.refusal('down')).toMatchObject({ code: 'home-in-use' });
  expect(await person.json('whoami')).toMatchObject({ instance: 'human' });

  // A service that is starting or stopping has its socket, and no address.
  rmSync(home.address);
  expect(await app.refusal('up')).toMatchObject({ code: 'home-in-use' });
});

test('what can be refused early makes no home, and a first up that fails later can be finished', async () => {
  const { repository, shell, root, home } = newcomer();
  const source = repository('source', { Makefile: 'check:\n\ttrue\n' });
  source.commit({ 'a.txt': 'a' });
  shell.git('clone', '--quiet', '--depth=1', `file://${source.cwd}`, 'app');
  shell.git('init', '--quiet', 'empty');
  const app = shell.in(join(root, 'app'));
  mkdirSync(join(root, 'bin'));
  symlinkSync(join(app.git('--exec-path'), 'git'), join(root, 'bin/git'));

  expect(await shell.in(join(root, 'empty')).refusal(...UP)).toMatchObject({ code: 'import-failed' });
  expect((await repository('plain').refusal('up', '--yes')).next).toContain('--no-gate');
  expect((await app.refusal('up')).message).toContain('make check');
  expect(await app.with({ PATH: join(root, 'bin') }).refusal('up', '--yes')).toMatchObject({
    code: 'gate-unavailable',
    next: expect.stringContaining('--sandbox none'),
  });
  expect(existsSync(home.root)).toBe(false);

  expect((await app.refusal(...UP)).message).toContain('shallow');
  expect(existsSync(home.address)).toBe(false);
  app.git('fetch', '--quiet', '--unshallow');
  expect(await app.json(...UP)).toMatchObject({ project: 'app', imported: true });

  await app.landgate('down');
  rmSync(home.root, { recursive: true });
  expect(await app.json(...UP)).toMatchObject({ project: 'app', imported: true });
  expect(await converse(app, ['git', 'pull'])).toMatchObject({ status: 0 });
});
