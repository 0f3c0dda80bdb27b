import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { shipped } from '../../src/protocol/home.js';
import { numberedLines } from '../git/reading/history.js';
import { type Cli, startCli } from '../support/cli.js';
import { startAgent } from '../support/mcp.js';
import { YES_OR_NO } from '../support/team.js';

const SPEC = numberedLines(2000, 'Promise');

let cli: Cli;
let checkout, coder, reviewer, mergeGate;

beforeAll(async () => {
  cli = await startCli();
  const files = { 'a.txt': 'start\n', 'spec/north-star.md': SPEC };
  checkout = await cli.addProject('app', { files, gate: `seq 3000; test ! -e slow || exec tail -f /dev/null` });
  await cli.human.in(checkout.cwd).landgate('attach', 'app', '--as', 'coder-1');
  const overSocket = { LANDGATE_URL: `unix:${join(cli.home, 'landgate.sock')}` };
  [coder, reviewer, mergeGate] = await Promise.all([
    startAgent({ cwd: checkout.cwd }),
    cli.as('reviewer').then((shell) => startAgent(shell.options)),
    cli.as('merge-gate').then((shell) => startAgent(shell.with(overSocket).options)),
  ]);
});

afterAll(async () => {
  await Promise.all([coder, reviewer, mergeGate].map((agent) => agent?.client.close()));
  await cli.remove();
});

async function pagesOf(agent, name, input) {
  const pages = [await agent.use(name, input)];
  while (pages.at(-1).cursor) pages.push(await agent.use(name, { ...input, cursor: pages.at(-1).cursor }));
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.filter((page) => page.more)).toEqual([]);
  return pages;
}

async function approvedMerge(candidate, task) {
  await reviewer.use('give_verdict', { candidate, verdict: 'approve' });
  const raise = { action: 'git.merge.protected', target: task, ...YES_OR_NO };
  const { id } = await mergeGate.use('raise_decision', raise);
  await cli.human.call('resolve_decision', { decision: id, choice: 'yes' });
  return { task, decision: id };
}

describe('the server', () => {
  test("acts as the checkout's instance with no environment, and gives its contract as instructions", async () => {
    expect(await coder.use('whoami')).toMatchObject({ instance: 'coder-1' });
    expect(coder.client.getInstructions()).toContain(readFileSync(shipped('roles', 'coder.md'), 'utf8').trim());
  });

  test("refuses a person's token, and does not start without an identity", async () => {
    const person = await cli.human.run('mcp');
    const nobody = await cli.shell.run('mcp');

    expect(person).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('must not act as a person'),
    });
    expect(nobody).toMatchObject({ status: 1, stderr: expect.stringContaining('landgate attach') });
  });

  test("stays the checkout's instance when the person's token is in its environment", async () => {
    const agent = await startAgent(cli.human.in(checkout.cwd).options);
    const caller = await agent.use('whoami').finally(() => agent.client.close());

    expect(caller).toMatchObject({ instance: 'coder-1' });
  });

  test('offers each role its own tools, and marks those that only read', () => {
    const readOnly = (name) => coder.tools.find((tool) => tool.name === name).annotations.readOnlyHint;

    expect(coder.toolNames).toEqual(expect.arrayContaining(['submit_work', 'sync_work']));
    expect(coder.toolNames).not.toContain('task_reassign');
    expect(reviewer.toolNames).toContain('fetch_review');
    expect(reviewer.toolNames).not.toContain('submit_work');
    expect(mergeGate.toolNames).toContain('land_work');
    expect(mergeGate.toolNames).not.toContain('fetch_review');
    expect(['read_diff', 'receive_messages', 'submit_work'].map(readOnly)).toEqual([true, false, false]);
  });

  test('gives every refusal a code and a next step, also for a tool that it did not offer', async () => {
    const { task } = await cli.human.call('task_create', { project: 'app', title: 'Not yours' });
    const refused = (code) => ({ code, message: expect.any(String), next: expect.any(String) });

    expect(await coder.refusal('task_reassign', { task, to: 'coder' })).toMatchObject(refused('field-writer'));
    expect(await coder.refusal('show_task', { task: 7 })).toMatchObject(refused('invalid-request'));
    expect(await coder.refusal('submit_work', { path: '/' })).toMatchObject(refused('invalid-request'));
    expect(await mergeGate.refusal('sync_work')).toMatchObject(refused('not-found'));
  });
});

test('work goes from an edit, through a review and a conflict, to landed', async () => {
  checkout.git('switch', '--create', 'mine');
  checkout.write({ 'a.txt': 'mine\n', 'long.txt': numberedLines(2000) });
  const first = await coder.use('submit_work', { message: 'Mine' });
  const diff = await pagesOf(reviewer, 'read_diff', { candidate: first.candidate });
  expect(diff.at(-1).patch).toMatch(/\+line 2000\n$/);
  const fetched = await reviewer.use('fetch_review', { candidate: first.task });
  expect(readFileSync(join(fetched.path, 'a.txt'), 'utf8')).toBe('mine\n');

  const other = await cli.as('coder');
  const workspace = other.in(await other.landgate('workspace', 'open', 'app'));
  workspace.commit({ 'a.txt': 'theirs\n', 'theirs.txt': 'theirs\n' });
  await cli.land(await workspace.landgate('submit'));
  const [synced, again] = await Promise.all([coder.use('sync_work'), coder.refusal('submit_work')]);
  expect(synced).toMatchObject({ state: 'conflicts', conflicts: ['a.txt'] });
  expect(again).toMatchObject({ code: 'merge-conflict' });
  checkout.write({ 'a.txt': 'both\n' });
  const { candidate, task } = await coder.use('submit_work');
  const since = await reviewer.use('read_diff', { candidate, since: first.candidate });
  expect(since.files).toMatchObject([{ path: 'a.txt' }]);

  const landing = await mergeGate.use('land_work', { ...(await approvedMerge(candidate, task)), wait: true });
  expect(landing).toMatchObject({ state: 'landed' });
  expect(landing).not.toHaveProperty('notYet');
  const log = await pagesOf(coder, 'read_gate_log', { run: landing.gateRun });
  expect(log.map((page) => page.text).join('')).toContain(numberedLines(3000, '').replaceAll(' ', ''));
});

test('a wait that runs out is a normal answer, which says how to go on', async () => {
  await coder.use('sync_work');
  checkout.git('switch', '--create', 'slow');
  checkout.write({ slow: '' });
  const { candidate, task } = await coder.use('submit_work', { message: 'Slow' });
  const briefly = { wait: true, waitSeconds: 0.2 };

  const { landing, notYet } = await mergeGate.use('land_work', {
    ...(await approvedMerge(candidate, task)),
    ...briefly,
  });

  expect(notYet).toContain('show_landing');
  expect((await mergeGate.use('show_landing', { landing, ...briefly })).notYet).toContain('again');
  await mergeGate.use('cancel_landing', { landing });
});

test('an agent has the tool for a gated action before it raises, and can answer a message', async () => {
  const raise = { action: 'role.add', target: 'tester-2:tester', ...YES_OR_NO };
  const { id: decision } = await coder.use('raise_decision', raise);
  await cli.human.call('resolve_decision', { decision, choice: 'yes' });
  const { id: replyTo } = await cli.human.call('send_message', { to: 'merge-gate', class: 'REQUEST', body: 'Well?' });

  expect(coder.toolNames).toContain('add_instance');
  await coder.use('add_instance', { name: 'tester-2', role: 'tester', decision });
  expect(mergeGate.toolNames).toContain('send_message');
  await mergeGate.use('send_message', { to: 'human', class: 'RESULT', body: 'Yes', replyTo });
});

test("a task of another project is done in the agent's workspace of that one, not in its checkout", async () => {
  await cli.addProject('site', { files: { 'index.html': 'old\n' } });
  const { task } = await cli.human.call('task_create', { project: 'site', title: 'Renew', assignee: 'coder-1' });

  const { path } = await coder.use('sync_work', { project: 'site' });
  cli.shell.in(path).write({ 'index.html': 'new\n' });
  const submitted = await coder.use('submit_work', { task, message: 'Renew' });

  expect(path).not.toBe(checkout.cwd);
  expect(submitted).toMatchObject({ path, project: 'site', committed: true });
  expect((await reviewer.use('read_diff', { candidate: task })).files).toMatchObject([{ path: 'index.html' }]);
  expect((await checkout.refusal('sync', '--project', 'site')).message).toContain('shares no history');
});

describe('pages lose nothing', () => {
  test('of a list or the trail', async () => {
    for (let n = 0; n < 25; n++) await cli.human.call('task_create', { project: 'app', title: 'x'.repeat(500) });

    const tasks = await pagesOf(coder, 'list_tasks', {});
    const trail = await pagesOf(coder, 'read_trail', { actor: 'human' });

    expect(tasks.flatMap((page) => page.tasks.map(({ task }) => task))).toEqual(
      (await cli.human.call('list_tasks', {})).tasks.map(({ task }) => task),
    );
    expect(trail.flatMap((page) => page.events)).toEqual(
      (await cli.human.call('read_trail', { actor: 'human' })).events,
    );
  });

  test('of messages, which come as the earlier ones are acknowledged', async () => {
    const bodies = ['a', 'b', 'c', 'd', 'e'].map((letter) => letter.repeat(3000));
    for (const body of bodies) await cli.human.call('send_message', { to: 'reviewer', class: 'REQUEST', body });

    const received: any[] = [];
    let messages: any[] = [];
    do {
      ({ messages } = await reviewer.use('receive_messages', { ack: messages.map(({ id }) => id) }));
      received.push(...messages);
    } while (messages.length > 0);

    expect(received.filter(({ from }) => from === 'human').map(({ body }) => body)).toEqual(bodies);
  });

  test('of an answer that has no cursor of its own', async () => {
    let page = await coder.use('read_spec', { project: 'app' });
    let text = page.text;
    while (page.more) {
      page = await coder.use('read_more', { cursor: page.more });
      text += page.text;
    }

    expect(text.replace('… [cut: see read_more]--- text, continued ---\n', '')).toBe(`${SPEC}\n`);
  });
});
