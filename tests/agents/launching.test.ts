import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { expect, test, vi } from 'vitest';
import { shipped } from '../../src/protocol/home.js';
import { YES_OR_NO } from '../support/team.js';
import { HOLDS, startLaunchingTeam } from './launching-team.js';

const UNCONFINED = { sandbox: 'none' };
const refusedWith = (call: Promise<unknown>, code: string) => expect(call).rejects.toMatchObject({ code });
const isAlive = (pid: number) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));

test('a run starts in its workspace, with its contract, its model and only its own credentials', async () => {
  const team = await startLaunchingTeam();
  const role = JSON.parse(readFileSync(shipped('roles', 'coder.json'), 'utf8'));
  mkdirSync(team.home.roles, { recursive: true });
  writeFileSync(
    join(team.home.roles, 'coder.json'),
    JSON.stringify({ ...role, tools: ['read', 'bash'], credentials: ['NPM_TOKEN'] }),
  );
  writeFileSync(join(team.root, 'key'), '\uFEFFmodel-key\r\n');
  vi.stubEnv('REGISTRY', 'registry-key');
  const script = `pwd; landgate whoami; head -1 "$LANDGATE_CONTRACT"; echo "$0 $LANDGATE_MODEL $LANDGATE_TOKEN $KEY $NPM_TOKEN"
    echo "$KEY,$NPM_TOKEN,$DEPLOY,$REGISTRY,$COLOUR" > seen; cp ~/.claude/settings.json ~/.codex/config.toml .`;
  team.program(
    { coder: { command: ['sh', '-c', script, '$(one word)'], env: { COLOUR: 'own' } } },
    {
      ...UNCONFINED,
      env: { KEY: { fromFile: join(team.root, 'key') }, COLOUR: 'common' },
      credentials: { NPM_TOKEN: { fromEnv: 'REGISTRY' }, DEPLOY: 'deploy-key' },
    },
  );
  await team.as('chief-of-staff').set_model({ instance: 'coder', model: 'small' });

  const run = await team.over((await team.pm.launch({ instance: 'coder' })).run);

  expect(run).toMatchObject({ run: 'R-1', state: 'done', exitCode: 0, project: 'app', launchedBy: 'pm' });
  const workspace = join(team.workspaces, 'coder', 'app');
  expect(run.log).toContain(`${workspace}\ncoder (coder)`);
  expect(run.log).toContain('# coder\n$(one word) small *** *** ***\n');
  expect(readFileSync(join(workspace, 'seen'), 'utf8')).toBe('model-key,registry-key,,,own\n');
  expect(JSON.parse(readFileSync(join(workspace, 'settings.json'), 'utf8'))).toMatchObject({
    model: 'small',
    permissions: { allow: ['mcp__landgate', 'Read', 'Bash'], deny: expect.arrayContaining(['Write', 'WebFetch']) },
  });
  expect(parseToml(readFileSync(join(workspace, 'config.toml'), 'utf8'))).toMatchObject({
    model: 'small',
    developer_instructions: expect.stringMatching(/^# coder/),
    web_search: 'disabled',
    project_doc_max_bytes: 0,
    features: { shell_tool: true },
  });
  expect(readdirSync(team.home.scratch)).toEqual([]);
  await refusedWith(team.pm.read_run_log({ run: 'R-1' }), 'people-only');
});

test('an instance has one run, whose token and processes end with it, and whose decisions stay', async () => {
  const team = await startLaunchingTeam();
  team.program({ coder: { command: HOLDS } }, UNCONFINED);
  const first = await team.hold('coder');
  const { id } = await first.call('raise_decision', { ...YES_OR_NO, action: 'deploy', target: 'staging' });
  await refusedWith(team.pm.launch({ instance: 'coder' }), 'instance-running');
  await refusedWith(team.pm.end_run({ run: first.run }), 'decision-required');
  expect(isAlive(first.pid)).toBe(true);

  const ended = await team.as('chief-of-staff').end_run({ instance: 'coder', reason: 'Stuck' });

  expect(ended).toMatchObject({ state: 'ended', reason: 'Stuck', endedAt: expect.any(String) });
  expect(isAlive(first.pid)).toBe(false);
  await refusedWith(first.call('whoami', {}), 'run-ended');
  await refusedWith(team.human.end_run({ run: first.run }), 'invalid-request');

  const second = await team.hold('coder');
  await refusedWith(first.call('whoami', {}), 'not-holder');
  expect(await second.call('show_decision', { decision: id })).toMatchObject({ state: 'open' });
  const page = await team.coder.list_runs({ limit: 1 });
  expect(page.runs).toMatchObject([{ run: 'R-2', state: 'running' }]);
  expect(await team.coder.list_runs({ cursor: page.cursor })).toMatchObject({ runs: [{ run: 'R-1' }], cursor: null });

  await team.restart();
  expect(isAlive(second.pid)).toBe(false);
  expect(await team.human.show_run({ run: second.run })).toMatchObject({ state: 'interrupted' });
  await refusedWith(second.call('whoami', {}), 'run-ended');
  expect((await team.human.receive_messages()).messages.at(-1)?.body).toMatch(/^R-2.*landgate launch coder$/);
});

test("no agent ends its own run or an assistant's, and a run ends with its role or its token", async () => {
  const team = await startLaunchingTeam();
  team.program({ 'chief-of-staff': { command: HOLDS }, assistant: { command: HOLDS } }, UNCONFINED);
  const [chief, assistant] = await Promise.all([team.hold('chief-of-staff'), team.hold('assistant')]);

  await refusedWith(chief.call('end_run', { run: chief.run }), 'invalid-request');
  await refusedWith(chief.call('end_run', { run: assistant.run }), 'people-only');
  await refusedWith(chief.call('end_run', {}), 'invalid-request');

  team.editBusiness(({ instances }) => Object.assign(instances.assistant, { role: 'researcher' }));
  expect(await team.over(assistant.run)).toMatchObject({ state: 'ended', reason: expect.stringContaining('role') });
  const { tokens } = await team.human.list_tokens({ instance: 'chief-of-staff' });
  await team.human.revoke_token({ id: String(tokens[0]?.id) });
  expect(await team.over(chief.run)).toMatchObject({ state: 'ended', reason: 'Its token was revoked.' });
  expect([chief.pid, assistant.pid].filter(isAlive)).toEqual([]);
});

test('only a person switches launching, and a revoked instance stays off', async () => {
  const team = await startLaunchingTeam();
  team.program({ coder: { command: HOLDS, wake: true } }, UNCONFINED);
  const inUse = async () => (await team.pm.list_instances()).instances.find(({ name }) => name === 'coder')?.inUse;
  expect(await inUse()).toBe(true);
  await refusedWith(team.pm.launch({ instance: 'tester' }), 'invalid-request');
  await refusedWith(team.reviewer.launch({ instance: 'coder' }), 'decision-required');
  await refusedWith(team.pm.launch({ instance: 'coder', project: 'other' }), 'not-found');

  await team.human.set_launching({ on: false });
  await team.pm.send_message({ to: 'coder', class: 'REQUEST', body: 'Begin' });
  await team.restart();
  await refusedWith(team.pm.launch({ instance: 'coder' }), 'launch-revoked');
  await refusedWith(team.pm.set_launching({ on: true }), 'people-only');
  expect(await team.pm.list_runs()).toMatchObject({ runs: [], launching: false });
  expect(await inUse()).toBe(false);

  await team.human.set_launching({ on: true });
  await vi.waitFor(() => team.human.show_run({ run: 'R-1' }), 60_000);
  await team.human.revoke_instance({ instance: 'coder' });
  expect(await team.over('R-1')).toMatchObject({ state: 'ended', reason: 'human revoked coder.' });
  await team.pm.send_message({ to: 'coder', class: 'REQUEST', body: 'Go on' });
  await refusedWith(team.pm.launch({ instance: 'coder' }), 'launch-revoked');
  expect(await team.pm.list_runs()).toMatchObject({ runs: [{ run: 'R-1' }], launchable: [{ on: false }] });
});

test('a message wakes its instance within the limit, and people hear once of failures and of the limit', async () => {
  const team = await startLaunchingTeam();
  const programs = { tester: { command: 'echo No key >&2; exit 3', wake: true }, coder: { command: 'true' } };
  team.program(programs, { ...UNCONFINED, wakesPerHour: 2 });
  const write = (to: string) => team.pm.send_message({ to, class: 'REQUEST', body: 'Begin' });
  await write('coder');

  for (const run of ['R-1', 'R-2']) {
    await write('tester');
    const failed = { instance: 'tester', state: 'failed', exitCode: 3, launchedBy: 'landgate' };
    expect(await team.over(run)).toMatchObject({ ...failed, log: expect.stringContaining('No key') });
  }
  await write('tester');
  await write('tester');
  expect(await team.finish('tester')).toMatchObject({ run: 'R-3', launchedBy: 'human' });

  const { messages } = await team.human.receive_messages();
  expect(messages.map(({ body }) => body.slice(0, 38))).toEqual([
    'R-1, a run of tester, failed: It exite',
    'tester has reached launch.wakesPerHour',
    'R-3, a run of tester, failed: It exite',
  ]);
});

test('a run that cannot start, or takes too long, names the cause to its launcher', async () => {
  const team = await startLaunchingTeam();
  async function causeWith(launch: object, command = 'sleep 600') {
    team.program({ coder: { command } }, { ...UNCONFINED, ...launch });
    const { state, reason } = await team.over((await team.pm.launch({ instance: 'coder' })).run);
    expect((await team.pm.receive_messages()).messages.at(-1)?.body).toContain(reason);
    return `${state}: ${reason}`;
  }

  expect(await causeWith({ env: { KEY: { fromEnv: 'NOT_SET' } } })).toMatch(/^failed: .*KEY needs NOT_SET/);
  expect(await causeWith({ readPaths: [join(team.root, 'gone')] })).toMatch(/^failed: launch.readPaths/);
  expect(await causeWith({ timeoutSeconds: 0.2 })).toMatch(/^timeout: .*timeoutSeconds/);
  expect(await causeWith({}, '~/bin/agent')).toMatch(/^failed: It exited with 127.*PATH/);

  vi.stubEnv('LANDGATE_WORKSPACES', join(team.root, 'taken'));
  mkdirSync(join(team.root, 'taken/coder/app/notes'), { recursive: true });
  expect(await causeWith({})).toMatch(/^failed: Its workspace of app/);
  expect(await team.logOf('R-5')).toContain('workspace-dirty');
  vi.stubEnv('LANDGATE_WORKSPACES', join(team.home.root, 'inside'));
  expect(await causeWith({})).toMatch(/^failed: .*overlap/);
});

test("people hear of a failed wake, also where an agent's launch failed before it", async () => {
  const team = await startLaunchingTeam();
  team.program({ coder: { command: 'true', wake: true } }, { ...UNCONFINED, env: { KEY: { fromEnv: 'NOT_SET' } } });
  await team.over((await team.pm.launch({ instance: 'coder' })).run);

  await team.pm.send_message({ to: 'coder', class: 'REQUEST', body: 'Begin' });
  await team.over('R-2');

  expect((await team.human.show_inbox()).items).toMatchObject([{ summary: expect.stringContaining('R-2') }]);
});
