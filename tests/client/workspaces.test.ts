import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fetchReview } from '../../src/client/fetch-review.js';
import { openWorkspace } from '../../src/client/open-workspace.js';
import { submitWork } from '../../src/client/submit-work.js';
import { type Cli, type Shell, startCli } from '../support/cli.js';

let cli: Cli;
let coder: Awaited<ReturnType<Cli['as']>>;
let reviewer: typeof coder;

beforeAll(async () => {
  cli = await startCli();
  [coder, reviewer] = await Promise.all([cli.as('coder'), cli.as('reviewer')]);
});
afterAll(() => cli.remove());

const connectionOf = ({ token }: typeof coder) => ({ url: cli.url, token });
const read = (shell: Shell, path: string) => readFileSync(join(shell.cwd, path), 'utf8');

/** A shell with no token in the caller's workspace. */
async function open(project: string, actor = coder) {
  const workspaces = join(cli.root, '.local/share/landgate/workspaces');
  const { path } = await openWorkspace(actor.call, { connection: connectionOf(actor), project, workspaces });
  return cli.shell.in(path);
}

async function submitted(work: Shell, branch: string, files: Record<string, string>) {
  work.git('switch', '--quiet', '--create', branch, 'origin/main');
  work.commit(files);
  return (await submitWork(coder.call, work.cwd, { connection: connectionOf(coder) })).candidate;
}

test('a workspace has its own credential, out of its config, and a plain git push works in it', async () => {
  await cli.addProject('plain');
  const stored = join(cli.root, 'stored');
  cli.shell.write({ stored: `${cli.url.replace('//', `//human:${cli.human.token}@`)}\n` });
  cli.shell.write({ other: `[credential]\nhelper = store --file ${stored}\n[submodule]\nrecurse = true\n` });
  const env = { GIT_CONFIG_GLOBAL: join(cli.root, 'other') };

  const work = cli.shell.with(env).in(await coder.with(env).landgate('workspace', 'open', 'plain'));
  work.git('switch', '--create', 'mine');
  work.commit({ 'a.txt': 'a' });
  work.git('push');

  const { events } = await cli.human.call('read_trail', { subject: 'plain', actor: 'coder' });
  expect(JSON.stringify(events)).toContain('mine');
  expect(work.git('log', '-1', '--format=%an')).toBe('coder');
  expect(work.git('config', 'submodule.recurse')).toBe('false');
  expect(read(work, '.git/config') + readFileSync(stored, 'utf8')).not.toContain(coder.token);
  expect(statSync(join(work.cwd, '.git/landgate-clone')).mode & 0o777).toBe(0o600);
});

test('opening again moves a clean workspace to the tip, and leaves changed files alone', async () => {
  await cli.addProject('again');
  const [work, clean, dirty] = [
    await open('again'),
    await open('again', reviewer),
    await open('again', await cli.as('cto')),
  ];
  dirty.write({ 'README.md': 'mine\n' });
  await cli.land(await submitted(work, 'edit', { 'README.md': 'new\n' }));

  await open('again', reviewer);
  await open('again', await cli.as('cto'));

  expect([read(clean, 'README.md'), read(dirty, 'README.md')]).toEqual(['new\n', 'mine\n']);
});

test("a workspace is refused inside the home, and over someone's files", async () => {
  await cli.addProject('place');
  const inHome = coder.with({ LANDGATE_WORKSPACES: join(cli.home, 'workspaces') });
  expect(await inHome.refusal('workspace', 'open', 'place')).toMatchObject({ code: 'invalid-request' });
  expect(existsSync(join(cli.home, 'workspaces'))).toBe(false);

  cli.shell.write({ 'taken/coder/place/notes.txt': 'mine' });
  const overFiles = coder.with({ LANDGATE_WORKSPACES: join(cli.root, 'taken') });
  expect(await overFiles.refusal('workspace', 'open', 'place')).toMatchObject({ code: 'workspace-dirty' });
  expect(readdirSync(join(cli.root, 'taken/coder/place'))).toEqual(['notes.txt']);
});

test('a tip that holds a gitlink is refused before any file is written', async () => {
  const source = await cli.addProject('linked');
  source.git('update-index', '--add', '--cacheinfo', `160000,${source.git('rev-parse', 'HEAD')},vendor/lib`);
  source.git('commit', '--message', 'Add a submodule');
  const bare = cli.shell.in(join(cli.home, 'repos/linked.git'));
  bare.git('-c', 'core.hooksPath=/dev/null', 'fetch', source.cwd, 'main:main');

  const folder = join(cli.root, 'linked-workspaces');
  const refusal = await coder.with({ LANDGATE_WORKSPACES: folder }).refusal('workspace', 'open', 'linked');

  expect(refusal).toMatchObject({ code: 'submodule-refused', path: 'vendor/lib' });
  expect(readdirSync(join(folder, 'coder'))).toEqual([]);
});

test('submit on a protected branch or a detached HEAD uses a branch of its own, and rounds add up', async () => {
  await cli.addProject('own');
  const work = await open('own');
  work.commit({ 'a.txt': 'a' });
  const first = await work.json('submit');
  work.git('commit', '--amend', '--message', 'Amended');
  work.write({ 'forgotten.txt': 'x' });
  const second = await work.run('submit');
  work.git('checkout', '--detach', 'origin/main');
  const third = await work.json('submit', '--message', '--amend, as text');

  expect(first).toMatchObject({ branch: 'coder/main', into: 'main' });
  expect(second).toMatchObject({ stdout: `${first.task}/2\n`, stderr: expect.stringContaining('forgotten.txt') });
  expect(third).toMatchObject({ branch: 'coder/detached', committed: true, uncommitted: [] });
  expect(work.git('log', '-1', '--format=%s', 'origin/coder/detached')).toBe('--amend, as text');
});

test('submit passes on the refusal of a push, and drops no commit that it never had', async () => {
  await cli.addProject('pushes');
  const [work, other] = [await open('pushes'), await open('pushes', await cli.as('maintainer'))];
  work.git('switch', '--create', 'shared');
  const unsubmitted = work.commit({ 'a.txt': 'a' });
  work.git('push');
  other.git('switch', '--create', 'shared');
  other.commit({ 'b.txt': 'b' });

  expect(await other.refusal('submit', '--force')).toMatchObject({ code: 'not-owner' });
  expect(await coder.in(other.cwd).refusal('submit')).toMatchObject({ code: 'already-exists' });
  expect(work.git('ls-remote', 'origin', 'shared')).toContain(unsubmitted);
});

test("submit works in a plain clone, and runs the checkout's hooks only from the command line", async () => {
  await cli.addProject('cloned');
  cli.shell.git('clone', `${cli.url.replace('//', `//coder:${coder.token}@`)}/git/cloned.git`, 'clone');
  const work = coder.in(join(cli.root, 'clone'));
  work.write({ 'a.txt': 'a' });
  writeFileSync(join(work.cwd, '.git/hooks/pre-commit'), '#!/bin/sh\necho not today; exit 1\n', { mode: 0o755 });

  expect((await work.refusal('submit', '-m', 'Add a')).message).toContain('not today');
  const done = await submitWork(coder.call, work.cwd, { connection: connectionOf(coder), message: 'Add a' });
  expect(done).toMatchObject({ project: 'cloned', committed: true });
});

test('submit commits nothing when its input is bad or a repository lies in the work tree', async () => {
  await cli.addProject('inner');
  const work = await open('inner');
  const head = work.git('rev-parse', 'HEAD');
  work.write({ 'a.txt': 'a' });
  const submit = (more: object) =>
    submitWork(coder.call, work.cwd, { connection: connectionOf(coder), message: 'Add', ...more });

  await expect(submit({ branch: 'a b' })).rejects.toMatchObject({ code: 'invalid-request' });
  work.git('clone', '--quiet', '.', 'vendor/lib');
  await expect(submit({})).rejects.toMatchObject({ code: 'submodule-refused', fields: { path: 'vendor/lib' } });
  expect([work.git('rev-parse', 'HEAD'), work.git('diff', '--cached', '--name-only')]).toEqual([head, '']);
});

test('an agent mends a conflict by editing files alone', async () => {
  await cli.addProject('conflict');
  const work = await open('conflict');
  const ahead = await submitted(work, 'ahead', { 'README.md': 'theirs\n', '.env': 'shipped\n' });
  const behind = await submitted(work, 'behind', { 'README.md': 'ours\n', '.gitignore': '.env\n' });
  await cli.land(ahead);

  work.write({ 'README.md': 'unsaved\n' });
  expect(await work.refusal('sync')).toMatchObject({ code: 'workspace-dirty', paths: ['README.md'] });
  work.write({ 'README.md': 'ours\n', '.env': 'secret\n' });
  expect(await work.refusal('sync')).toMatchObject({ code: 'workspace-dirty', paths: ['.env'] });
  expect(read(work, '.env')).toBe('secret\n');
  rmSync(join(work.cwd, '.env'));

  const { status, stdout } = await work.run('sync', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([1, { state: 'conflicts', conflicts: ['README.md'] }]);
  expect(read(work, 'README.md')).toMatch(/^<{7} .*ours.*theirs/s);
  expect(await work.refusal('submit')).toMatchObject({ code: 'merge-conflict', paths: ['README.md'] });

  work.write({ 'README.md': 'both\n' });
  const mended = await work.landgate('submit');
  expect(mended).toBe(behind.replace('/1', '/2'));
  expect(await work.json('sync')).toMatchObject({ state: 'up-to-date' });
  expect(await cli.land(mended)).toMatchObject({ state: 'landed' });
});

test("review fetch loses none of a reviewer's files or commits", async () => {
  await cli.addProject('reading');
  const work = await open('reading');
  const first = await submitted(work, 'first', { 'a.txt': 'a', '.gitignore': 'b.txt\n' });
  const second = await submitted(work, 'second', { 'b.txt': 'b' });
  const desk = await open('reading', reviewer);
  const fetch = (candidate: string) =>
    fetchReview(reviewer.call, desk.cwd, { connection: connectionOf(reviewer), candidate });
  const dirty = { code: 'workspace-dirty' };
  await fetch(first);

  desk.write({ 'b.txt': 'ignored notes' });
  await expect(fetch(second)).rejects.toMatchObject({ ...dirty, fields: { paths: ['b.txt'] } });
  rmSync(join(desk.cwd, 'b.txt'));
  desk.write({ 'README.md': 'tried something' });
  await expect(fetch(second)).rejects.toMatchObject({ ...dirty, fields: { paths: ['README.md'] } });
  desk.git('commit', '--all', '--message', 'Try');
  await expect(fetch(second)).rejects.toMatchObject({ ...dirty, message: expect.stringContaining('on no branch') });
  desk.git('branch', 'kept');

  expect(await fetch(second.replace('/1', '').toLowerCase())).toMatchObject({ candidate: second, path: desk.cwd });
  expect(read(desk, 'b.txt')).toBe('b');
  await expect(fetch(second.replace('/1', '/9'))).rejects.toMatchObject({ code: 'not-found' });
});

test('an empty project is started from a workspace', async () => {
  await cli.human.landgate('project', 'add', 'empty', '--no-gate', '--sandbox', 'none');
  const work = await open('empty');
  const first = work.commit({ 'a.txt': 'a' });
  work.git('push', 'origin', 'HEAD:first');

  expect(await cli.human.landgate('branch', 'create', 'empty', 'main', 'first')).toContain(first.slice(0, 7));
});
