import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Cli, type Shell, startCli } from '../support/cli.js';

let cli: Cli;
let human: Cli['human'];
let coder: Cli['human'];

beforeAll(async () => {
  cli = await startCli();
  human = cli.human;
  coder = await cli.as('coder');
});
afterAll(() => cli.remove());

async function submit(source: Shell, branch: string, files: Record<string, string>, title?: string) {
  const project = source.cwd.replace(/.*\//, '');
  source.git('checkout', '--quiet', '-B', branch, 'main');
  source.commit(files);
  source.git('push', '--force', `${cli.url.replace('//', `//coder:${coder.token}@`)}/git/${project}.git`, branch);
  return coder.call('request_review', { project, branch, title });
}

/** A gate that prints a line, waits until `open` is called, and passes if the tree has no file named bad. */
function heldGate(name: string) {
  const flag = join(cli.root, `${name}.open`);
  return {
    gate: `echo started; until test -e ${flag}; do sleep 0.05; done; echo finished; test ! -e bad`,
    open: () => cli.shell.write({ [`${name}.open`]: '' }),
  };
}

test("--json prints exactly the operation's output, and call takes any operation", async () => {
  const expected = await coder.call('list_instances', {});
  expect(await coder.json('instance', 'list')).toEqual(expected);
  expect(JSON.parse(await coder.landgate('call', 'list_instances', '{}'))).toEqual(expected);
  expect(await coder.refusal('call', 'whoami', '{')).toMatchObject({ code: 'invalid-request' });
});

test("users' text cannot steer the terminal or pose as a line of Landgate's", async () => {
  const text = 'Hello\x1b[2J\x9b1m\u202e\r\nNext: forged';
  const source = await cli.addProject('escapes');
  const { task, candidate } = await submit(source, 'odd', { 'odd\x1b[2J\nNext: forged': `\x1b[2J\r\n` }, text);
  await human.call('give_verdict', { candidate, verdict: 'changes', reason: text });
  await human.call('send_message', { to: 'coder', class: 'REQUEST', body: text });
  const decision = await coder.landgate('decision', 'raise', 'deploy', text, '--question', text);

  const outputs = await Promise.all([
    coder.landgate('task', 'show', task),
    coder.landgate('task', 'show', task, '--json'),
    coder.landgate('task', 'list'),
    coder.landgate('message', 'receive'),
    coder.landgate('review', 'diff', task),
    human.landgate('decision', 'show', decision),
    human.landgate('inbox'),
    human.landgate('trail', decision),
  ]);

  for (const output of outputs) {
    expect(output).toContain('[2J');
    expect(output).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
    expect(output).not.toMatch(/^Next: forged/m);
  }
});

test('a raise is filled in, its authorizing option is marked, and authorize succeeds once', async () => {
  const options = ['--option', 'yes=Do not publish', '--option', 'no=Publish', '--recommendation', 'no'];
  const id = await coder.landgate('decision', 'raise', 'publish', 'v1', ...options);
  expect(await human.landgate('decision', 'show', id.toLowerCase())).toMatch(/AUTHORIZES +yes +Do not publish/);
  expect(await human.landgate('decision', 'list')).toMatch(new RegExp(`${id} +open +coder +human .* publish +v1`));
  await human.landgate('decision', 'resolve', id, 'yes');

  expect(await coder.landgate('authorize', 'publish', 'v1', '--decision', id)).toContain('spent');
  expect(await coder.refusal('authorize', 'publish', 'v1', '--decision', id)).toMatchObject({
    code: 'decision-consumed',
  });
});

test('a diff of several pages is read to its end, and its raw form applies', async () => {
  const source = await cli.addProject('large');
  const lines = (mark: string) => `${mark.repeat(99)}\r\n`.repeat(8000);
  const files = Object.fromEntries(Array.from('abcdef').map((mark) => [`${mark}.txt`, lines(mark)]));
  const { task, candidate } = await submit(source, 'big', files);
  expect((await coder.call('read_diff', { candidate, pageBytes: 4_000_000 })).cursor).not.toBeNull();

  const [whole, raw] = await Promise.all([
    coder.json('review', 'diff', task),
    coder.run('review', 'diff', task, '--raw'),
  ]);

  expect(whole).toMatchObject({ cursor: null, files: Object.keys(files).map((path) => ({ path })) });
  source.git('checkout', '--quiet', 'main');
  cli.shell.write({ 'large.patch': raw.stdout });
  source.git('apply', '--index', '--whitespace=nowarn', '../large.patch');
  expect(source.git('write-tree')).toBe(source.git('rev-parse', 'big^{tree}'));
});

test('a reviewer reads a candidate and comments on a line, and pending says when that is done', async () => {
  await human.call('add_instance', { name: 'reader', role: 'tester' });
  const source = await cli.addProject('reading', { reviews: [{ from: ['reader'] }] });
  const reader = await cli.as('reader');
  const { task, candidate } = await submit(source, 'notes', { 'src/a.txt': 'one\ntwo\n' });
  expect(await reader.run('pending')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^.*waits on you.*\n$/),
  });

  const [file, files, found, commits] = await Promise.all([
    reader.landgate('review', 'file', task, 'src/a.txt'),
    reader.landgate('review', 'files', task, '--base'),
    reader.landgate('review', 'search', candidate, '-i', 'TWO'),
    reader.landgate('review', 'commits', candidate),
  ]);
  expect([file, files, found]).toEqual(['one\ntwo', 'file  4  README.md', 'src/a.txt:2: two']);
  expect(commits).toContain('Change src/a.txt');

  await reader.landgate('review', 'changes', candidate, '--reason', 'No', '--comment', 'src/a.txt:2: Why: two?');
  const { verdicts } = await coder.call('show_task', { task });
  expect(verdicts[0]?.comments).toMatchObject([{ path: 'src/a.txt', line: 2, body: 'Why: two?' }]);
  const { messages } = await reader.call('receive_messages', {});
  if (messages.length > 0) await reader.landgate('message', 'ack', ...messages.map(({ id }) => id));
  expect(await reader.run('pending')).toMatchObject({ status: 0, stdout: '' });
  expect(await human.landgate('review', 'dismiss', task, 'reader', '--reason', 'Fine')).not.toMatch(/at changes/);
});

test('approve asks at a terminal, and approves only the round that it showed', async () => {
  const source = await cli.addProject('asking');
  const { task } = await submit(source, 'work', { 'a.txt': 'shown\n' });
  const answer = async (line: string, meanwhile?: () => Promise<unknown>) => {
    const { child, printed, ended } = human.atTerminal().start('approve', task);
    await printed(/\[y\/N\]/);
    await meanwhile?.();
    child.stdin.write(`${line}\n`);
    return ended;
  };

  expect(await answer('')).toMatchObject({ status: 1, stdout: expect.stringContaining('+shown') });
  const overtaken = await answer('y', () => submit(source, 'work', { 'a.txt': 'unseen\n' }));
  expect(overtaken).toMatchObject({ status: 1, stdout: expect.stringContaining('candidate-changed') });
  expect((await coder.call('show_task', { task })).verdicts).toEqual([]);

  const mergeGate = await cli.as('merge-gate');
  const decision = await mergeGate.landgate('decision', 'raise', 'git.merge.protected', task);
  expect(await answer('y')).toMatchObject({ status: 0, stdout: expect.stringContaining(`${task}/2 and ${decision}`) });
});

test('land shows progress at a terminal, while queue, gate log and trail follow it', async () => {
  const { gate, open } = heldGate('follow');
  const { candidate } = await submit(await cli.addProject('follow', { gate }), 'work', { 'a.txt': 'a' });
  const { task, decision, mergeGate } = await cli.approved(candidate);
  const trail = human.start('trail', task, '--follow');
  await trail.printed(new RegExp(decision));

  const land = mergeGate.atTerminal().start('land', task, '--decision', decision);
  await land.printed(/is gating, 1 of 1 for main, gate run G-/);
  expect(await coder.landgate('queue', 'follow')).toMatch(new RegExp(`L-\\d+ +${candidate} +0 +running`));
  const log = coder.start('gate', 'log', task, '--follow');
  await log.printed(/^started/m);
  expect(await coder.landgate('gate', 'log', task)).not.toMatch(/^finished/m);
  open();

  expect(await log.ended).toMatchObject({ status: 0, stdout: expect.stringMatching(/^started\nfinished/m) });
  expect(await land.ended).toMatchObject({ status: 0, stdout: expect.stringContaining(`landed ${candidate}`) });
  await trail.printed(/landed/);
  trail.child.kill();
  await trail.ended;
});

test('gate try exits 1 on red, and a refused landing shows the end of its log', async () => {
  const source = await cli.addProject('red', { gate: 'test ! -e bad || { echo "bad is" here; exit 1; }' });
  const { candidate } = await submit(source, 'work', { bad: '' });
  const { task, decision, mergeGate } = await cli.approved(candidate);

  expect(await human.landgate('gate', 'try', 'red')).toMatch(/G-\d+ green: the tip/);
  expect(await coder.run('gate', 'try', task)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('red at step test'),
  });
  const refused = await mergeGate.run('land', task, '--decision', decision);
  expect(refused).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^landgate: gate-failed: .*\| bad is here/s),
  });
  expect(await coder.landgate('retry', task)).toBe(`Asked merge-gate to land ${task} again.`);
});

test('a landing waits on a paused branch, and is cancelled', async () => {
  const { candidate } = await submit(await cli.addProject('paused'), 'work', { 'a.txt': 'a' });
  const { task, decision, mergeGate } = await cli.approved(candidate);
  expect(await human.landgate('branch', 'pause', 'paused', 'main')).toMatch(/, paused$/);

  const { landing } = await mergeGate.json('land', task, '--decision', decision, '--no-wait');
  await coder.landgate('cancel', landing);

  expect(await coder.landgate('landing', landing)).toContain('was refused: landing-cancelled');
  expect(await human.json('branch', 'resume', 'paused', 'main')).toMatchObject({ paused: false });
  expect(await human.json('decision', 'revoke', decision, '--reason', 'No')).toMatchObject({ state: 'revoked' });
});

test('each task verb writes its field', async () => {
  await cli.addProject('verbs');
  const { task } = await human.json('task', 'create', 'verbs', 'First title', '--assignee', 'cto');
  await Promise.all([
    human.landgate('task', 'reassign', task, 'coder'),
    human.landgate('task', 'priority', task, '-5'),
    human.landgate('task', 'hold', task, '--reason', 'Later'),
    human.landgate('task', 'scope', task, '--title', 'Second title'),
  ]);
  const updated = await coder.json('task', 'update', task, 'Half done');
  expect(updated).toMatchObject({
    assignee: 'coder',
    priority: -5,
    held: true,
    title: 'Second title',
    note: 'Half done',
  });
  expect(await human.json('task', 'release', task)).toMatchObject({ held: false });
  expect(await human.landgate('task', 'close', task, '--reason', 'Not needed')).toContain('| Not needed');
});

test('instances, tokens, roles and the spec', async () => {
  await cli.addProject('spec', { files: { 'spec/north-star.md': 'Be quick.\n' } });
  await human.landgate('instance', 'add', 'helper', 'coder');
  const { id, token } = await human.json('token', 'create', 'helper', '--label', 'laptop');
  const [roles, explained, spec] = await Promise.all([
    coder.landgate('roles'),
    coder.landgate('explain', 'merge-gate', 'git.merge.protected'),
    human.landgate('spec', 'confirm', 'spec'),
    human.landgate('token', 'revoke', id),
  ]);

  expect(roles).toMatch(/^merge-gate\n +at once +nothing\n +with a decision +git\.merge\.protected/m);
  expect(explained).toMatch(/technical +uncited +goes to cto/);
  expect(spec).toMatch(/is confirmed\.\n +\| Be quick\./);
  expect(await human.landgate('token', 'list', 'helper')).toMatch(/helper +revoked .* laptop/);
  expect(await human.with({ LANDGATE_TOKEN: token }).refusal('whoami')).toMatchObject({ code: 'invalid-token' });
  expect(await coder.json('decision', 'raise', 'git.push.tag', 'spec:v1', '--cite', 'spec')).toMatchObject({
    route: 'pm',
  });
});

test('reconcile restores a branch that was moved by hand', async () => {
  const source = await cli.addProject('drift');
  const tip = source.git('rev-parse', 'HEAD');
  source.commit({ 'a.txt': 'a' });
  const bare = cli.shell.in(join(cli.home, 'repos/drift.git'));
  bare.git('-c', 'core.hooksPath=/dev/null', 'fetch', source.cwd, 'main:main');

  expect(await human.run('reconcile', 'drift', 'main', '--reason', 'Oops')).toMatchObject({ status: 2 });
  await human.landgate('reconcile', 'drift', 'main', '--restore', '--reason', 'Oops');

  expect(bare.git('rev-parse', 'main')).toBe(tip);
});
