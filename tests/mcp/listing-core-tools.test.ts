import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { expect, test } from 'vitest';
import { askAgent } from '../../src/mcp/profile.js';
import { Toolbox } from '../../src/mcp/toolbox.js';
import { ACTION_NAMES, GATED_ONLY, MERGE, WRITER_ACTIONS } from '../../src/protocol/actions.js';
import { shipped } from '../../src/protocol/home.js';
import { startTeam, YES_OR_NO } from '../support/team.js';
import { agentOf } from './in-process.js';

const WRITES = ['start_task', 'submit_work', 'sync_work', 'restack', 'read_gate_log'];
const REVIEWS = ['give_verdict', 'read_diff', 'read_file'];
const DECIDES = ['resolve_decision', 'show_decision', 'read_diff'];
const NEEDS = {
  assistant: ['list_tasks', 'list_decisions', 'read_trail'],
  'chief-of-staff': ['launch', 'end_run', 'set_model', 'list_instances'],
  coder: [...WRITES, 'retry_landing', 'task_update', 'read_spec'],
  cto: [...WRITES, ...DECIDES],
  maintainer: [...WRITES, ...REVIEWS],
  'merge-gate': ['raise_decision', 'land_work', 'read_spec', 'show_landing'],
  pm: ['task_create', 'task_reassign', 'list_tasks', 'launch', ...DECIDES],
  researcher: ['task_update', 'read_spec'],
  reviewer: [...REVIEWS, 'fetch_review', 'search_files'],
  runner: ['report_gate', 'show_gate_run'],
  'security-reviewer': [...REVIEWS, 'search_files', 'list_files'],
  tester: [...REVIEWS, 'fetch_review', 'task_update'],
};

/** Codex's rule, with its default settings. */
const isAskedAbout = ({ annotations: { readOnlyHint, destructiveHint, openWorldHint } }: any) =>
  destructiveHint === true || (!readOnlyHint && (destructiveHint !== false || openWorldHint !== false));

function expectCore({ tools, toolNames }, needs: string[], role: string) {
  expect(toolNames, role).toEqual(expect.arrayContaining([...needs, 'receive_messages', 'show_task', 'more_tools']));
  expect(tools.length, role).toBeLessThanOrEqual(15);
  expect(JSON.stringify({ tools }).length, role).toBeLessThanOrEqual(12_000);
}

test('every shipped role gets what it needs in 15 tools and 12,000 characters, and can reach all its others', async () => {
  const team = await startTeam();
  const roles = readdirSync(shipped('roles')).flatMap((file) => /^(?!human)(.*)\.json$/.exec(file)?.[1] ?? []);
  const { instances } = await team.human.list_instances();

  for (const role of roles) {
    if (!instances.some(({ name }) => name === role)) await team.human.add_instance({ name: role, role });
    const core = await agentOf(team, role);
    // A client would spend a second on the output schemas of each full list.
    const all = new Toolbox(team.as(role).call, { url: team.url, token: '' }, team.root, 'all');
    all.suit(await askAgent(team.as(role).call));
    const others = Object.keys((await core.use('more_tools')).tools);

    expectCore(core, NEEDS[role], role);
    expect([...core.toolNames, ...others].sort()).toEqual([...all.list().map(({ name }) => name), 'more_tools'].sort());
  }
});

test("a role of one's own gets the tools of its grants, however many it has, and any arbiter those of deciding", async () => {
  const team = await startTeam();
  const barred: string[] = [...GATED_ONLY, ...WRITER_ACTIONS, MERGE];
  const grants = {
    releaser: ['review.verdict', 'role.end'],
    everything: ACTION_NAMES.filter((one) => !barred.includes(one)),
  };
  mkdirSync(team.home.roles, { recursive: true });
  for (const [role, withinRole] of Object.entries(grants)) {
    const coder = JSON.parse(readFileSync(shipped('roles', 'coder.json'), 'utf8'));
    writeFileSync(join(team.home.roles, `${role}.json`), JSON.stringify({ ...coder, withinRole, crossRole: [] }));
    writeFileSync(join(team.home.roles, `${role}.md`), `# ${role}\n`);
  }
  team.editBusiness(({ instances, arbiters }) => {
    Object.assign(instances, { releaser: { role: 'releaser' }, everything: { role: 'everything' } });
    arbiters.technical = 'releaser';
  });

  expectCore(await agentOf(team, 'releaser'), [...REVIEWS, ...DECIDES, 'end_run'], 'releaser');
  expectCore(await agentOf(team, 'everything'), WRITES, 'everything');
  expect((await agentOf(team, 'cto')).toolNames).not.toContain('resolve_decision');
});

test('more_tools describes and calls a tool that is not listed, and the service still decides', async () => {
  const team = await startTeam();
  const coder = await agentOf(team, 'coder');
  const { task } = await team.human.task_create({ project: 'app', title: 'Not yours' });
  const raise = { ...YES_OR_NO, action: 'deploy', target: 'staging' };
  const through = (name: string, input?: object) => ['more_tools', { name, input }] as const;

  expect(coder.client.getInstructions()?.slice(0, 2048)).toContain('through more_tools');
  expect((await coder.use(...through('raise_decision'))).inputSchema.required).toContain('question');
  expect((await team.human.list_decisions()).decisions).toEqual([]);
  expect(await coder.use(...through('raise_decision', raise))).toMatchObject({ id: 'D-1' });
  expect(await coder.refusal(...through('task_reassign', { task, to: 'coder' }))).toMatchObject({
    code: 'field-writer',
  });
  expect(await coder.refusal(...through('more_tools', {}))).toMatchObject({ code: 'not-found' });
});

test('Codex asks only before tools that can destroy something, and the core submit_work cannot', async () => {
  const team = await startTeam();
  const [core, all] = [await agentOf(team, 'coder'), await agentOf(team, 'coder', 'all')];
  const asked = ({ tools }) => tools.filter(isAskedAbout).map(({ name }) => name);

  expect(asked(core)).toEqual(['more_tools']);
  expect(asked(all)).toEqual(expect.arrayContaining(['submit_work', 'task_close', 'revoke_instance', 'end_run']));
  expect(all.tools.filter(({ outputSchema }) => !outputSchema)).toEqual([]);
  expect(asked(all)).not.toContain('send_message');
  expect(await core.refusal('submit_work', { force: true })).toMatchObject({
    next: expect.stringContaining('more_tools'),
  });
});

test("the server starts without the service, says so at each call, and has the role's tools once it is up", async () => {
  const team = await startTeam();
  await team.tokenOf('reviewer');
  const early = await agentOf(team, 'reviewer');
  await team.stop();
  const [core, all] = [await agentOf(team, 'reviewer'), await agentOf(team, 'reviewer', 'all')];
  const down = { code: 'service-unreachable', next: expect.stringMatching(/service is down.*landgate up/) };
  const changed = new Promise((resolve) =>
    core.client.setNotificationHandler(ToolListChangedNotificationSchema, resolve),
  );

  expectCore(core, WRITES, 'unknown');
  expect(all.toolNames).toEqual(expect.arrayContaining([...WRITES, ...REVIEWS, 'land_work', 'task_create']));
  expect((await early.client.listTools()).tools).toEqual(early.tools);
  for (const tool of ['show_inbox', 'submit_work', 'more_tools']) expect(await core.refusal(tool)).toMatchObject(down);
  expect(await early.refusal('show_inbox')).toMatchObject(down);

  await team.restart();
  expect(await core.use('show_inbox')).toMatchObject({ items: [] });
  await changed;
  expect((await core.client.listTools()).tools).toEqual(early.tools);
});

test("a person's token gets no tool by starting the server while the service is down", async () => {
  const team = await startTeam();
  await team.stop();
  const person = await agentOf(team, 'human');
  await team.restart();

  for (const _ of [1, 2]) expect(await person.refusal('show_inbox')).toMatchObject({ code: 'invalid-token' });
});

test('only an agent with a stop hook is told to end its turn while it waits', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  const told = async () => (await agentOf(team, 'coder', 'core', checkout.folder)).client.getInstructions();

  expect(await told()).not.toContain('You have a stop hook');
  checkout.write({ '.codex/hooks.json': '{"hooks":{"Stop":[{"hooks":[{"command":"landgate pending --wait"}]}]}}' });
  expect(await told()).toContain('You have a stop hook');
});

test("the SDK's client can compile the schema of every tool's answer", async () => {
  const { tools } = await agentOf(await startTeam(), 'coder', 'all');
  const ajv = new AjvJsonSchemaValidator();

  for (const { name, outputSchema } of tools) expect(ajv.getValidator(outputSchema!)(null).valid, name).toBe(false);
});
