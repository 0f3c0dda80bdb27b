import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, startProgram } from '../../support/cli.js';
import { converse, newcomer, UP } from './up-rig.js';

function cloned() {
  const user = newcomer();
  const source = user.repository('source', { Makefile: 'test:\n\ttrue\n' });
  user.shell.git('clone', '--quiet', '--bare', source.cwd, 'forge.git');
  user.shell.git('clone', '--quiet', 'forge.git', 'app');
  return { ...user, app: user.shell.in(join(user.root, 'app')), forge: user.shell.in(join(user.root, 'forge.git')) };
}

test('a person submits, pulls and tags in their own checkout, where a program is nobody', async () => {
  const { app, forge, root, projects } = cloned();
  const config = app.git('config', '--local', '--list');
  const first = forge.git('rev-parse', 'main');
  app.git('switch', '--quiet', '--create', 'topic');
  const up = await app.json('up', '--gate', 'true', '--sandbox', 'none', '--port', '0', '--yes');
  expect(up).toMatchObject({ url: expect.stringMatching(/^http:/), project: 'app', gate: { state: 'green' } });
  expect(projects().app).toMatchObject({ protect: ['main'], testPaths: ['Makefile'] });
  expect(projects().app.mirror).toBeUndefined();

  const person = app.atTerminal();
  app.commit({ 'a.txt': 'a' });
  expect(await person.json('submit')).toMatchObject({ candidate: 'T-1/1' });
  expect(await app.refusal('approve', 'T-1')).toMatchObject({ code: 'invalid-token' });
  await person.landgate('approve', 'T-1', '--yes', '--wait');
  app.git('switch', '--quiet', 'main');
  app.git('tag', 'v1');
  for (const args of [['pull'], ['push', 'landgate', 'v1']]) {
    const refused = await app.tryGit(...args);
    expect(refused.stderr).toContain('only when standard input is a terminal');
    expect(refused.status).not.toBe(0);
    expect(await converse(app, ['git', ...args])).toMatchObject({ status: 0 });
  }
  expect(existsSync(join(app.cwd, 'a.txt'))).toBe(true);
  expect((await person.json('tag', 'list', 'app')).tags).toMatchObject([{ tag: 'v1' }]);
  expect(forge.git('rev-parse', 'main')).toBe(first);

  const { token } = JSON.parse(readFileSync(join(root, '.config/landgate/login.json'), 'utf8'));
  expect(JSON.stringify(up)).not.toContain(token);
  const holders = await startProgram(['grep', '-rlF', token, '.git'], app.options).ended;
  expect(holders).toMatchObject({ status: 1, stdout: '' });
  const request = `printf 'protocol=http\\nhost=127.0.0.1:1\\n' | "$0" "$1" credential get`;
  const elsewhere = await converse(app, ['sh', '-c', request, process.execPath, BIN]);
  expect(elsewhere.stdout).toContain('quit=1');
  expect(elsewhere.stdout).not.toContain(token);

  await person.landgate('detach');
  expect(app.git('config', '--local', '--list').split('\n').sort()).toEqual(config.split('\n').sort());
  expect(readdirSync(join(app.cwd, '.git')).filter((name) => name.startsWith('landgate'))).toEqual([]);
});

test('origin is pushed to after a yes to that question, and a declined gate gives way to a typed one', async () => {
  const { app, forge, projects } = cloned();
  const unpushed = app.commit({ 'a.txt': 'a' });
  const answer = (question: string) => (/Use it/.test(question) ? 'n' : /origin/.test(question) ? 'y' : 'exit 7');
  const up = await converse(app, [process.execPath, BIN, 'up', '--sandbox', 'none', '--port', '0'], answer);

  expect(up).toMatchObject({ status: 0, stdout: expect.stringMatching(/make test.*G-1 red.*Nothing lands/s) });
  expect(projects().app.gate.steps).toEqual([{ name: 'test', run: 'exit 7' }]);
  await app.atTerminal().landgate('mirror', 'sync', 'app');
  expect(forge.git('rev-parse', 'main')).toBe(unpushed);
});

test('--yes at a terminal sets no mirror, and a login for another service stays the one in use', async () => {
  const { app, shell, root, projects } = cloned();
  const login = JSON.stringify({ token: 'lgp_other', url: `unix:${join(root, 'other.sock')}` });
  shell.write({ '.config/landgate/login.json': login });
  await app.atTerminal().landgate(...UP, '--yes');

  expect(projects().app.mirror).toBeUndefined();
  expect(readFileSync(join(root, '.config/landgate/login.json'), 'utf8')).toBe(login);
  expect(await app.atTerminal().json('whoami')).toMatchObject({ instance: 'human' });
  expect((await shell.atTerminal().run('whoami')).stdout).toContain('other.sock');
});
