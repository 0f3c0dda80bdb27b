import { readdirSync, readFileSync } from 'node:fs';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { CheckoutTools } from '../../src/mcp/checkout-tools.js';
import { Hints, TOOL_COMMANDS } from '../../src/mcp/hints.js';
import { operationTool } from '../../src/mcp/operation-tool.js';
import { ANY_AGENT } from '../../src/mcp/profile.js';
import { connect } from '../../src/protocol/client.js';
import { shipped } from '../../src/protocol/home.js';
import { operations } from '../../src/protocol/operations/operations.js';
import { startTeam } from '../support/team.js';
import { agentOf } from './in-process.js';

/** What no agent can do through a tool. A new hint needs its command here, or in TOOL_COMMANDS. */
const PEOPLES_COMMANDS = [
  ...'up down init serve validate login console doctor attach detach mcp pending approve reconcile'.split(' '),
  ...'backup restore verify signing token branch mirror person group webhook'.split(' '),
  'project (add|set|remove|forge)',
  'instance (set|revoke)',
  'review dismiss',
  'rules (on|restore)',
  'runs (on|log)',
  'worker --pool',
  'submit .*--from-upstream',
];

const connection = { url: 'unix:', token: '' };
const tools = [
  ...new CheckoutTools(connect(connection), connection, '/').offered(ANY_AGENT, []),
  ...Object.entries(operations)
    .filter(([, { access }]) => access !== 'people')
    .map(([name, operation]) => operationTool(connect(connection), name, operation)),
];
const hints = new Hints(tools);

/** Every string and template of a file, with X-1 for each value that a template takes. */
function textsOf(source: string): string[] {
  const texts: string[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isStringLiteralLike(node)) texts.push(node.text);
    if (ts.isTemplateExpression(node))
      texts.push([node.head, ...node.templateSpans.map(({ literal }) => literal)].map(({ text }) => text).join('X-1'));
    node.forEachChild(visit);
  };
  visit(ts.createSourceFile('file.ts', source, ts.ScriptTarget.Latest));
  return texts;
}

test("every command that a hint in the source names becomes a tool, or is a person's", () => {
  const texts = readdirSync(shipped('src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /^(?!cli|console).*\.ts$/.test(file))
    .map((file) => readFileSync(shipped('src', file), 'utf8'))
    .filter((source) => source.includes('landgate '))
    .flatMap(textsOf)
    .filter((text) => /\blandgate [a-z]/.test(text));
  const leftOver = new RegExp(`\\blandgate (?!(${PEOPLES_COMMANDS.join('|')})\\b)[a-z]`);

  expect(texts.length).toBeGreaterThan(80);
  expect(texts.map((text) => hints.reword(text)).filter((text) => leftOver.test(text))).toEqual([]);
});

test.each(Object.entries(TOOL_COMMANDS))(
  '%s names a tool for agents, and fields that it has',
  (_, [name, ...fields]) => {
    const shape = tools.find((tool) => tool.name === name)?.input.shape;

    expect(shape).toBeDefined();
    for (const field of fields) expect(shape).toHaveProperty(field.replace(/:.*/, ''));
  },
);

test.each([
  ['Run landgate sync, mend the conflicts and submit again.', 'Run sync_work, mend the conflicts and submit again.'],
  [
    'It failed (landgate gate log G-1). Or: landgate retry T-1',
    'It failed (read_gate_log(run: G-1)). Or: retry_landing(task: T-1)',
  ],
  ['landgate land T-1 --decision D-2', 'land_work(task: T-1, decision: D-2)'],
  ['landgate decision show D-1 --wait and go on', 'show_decision(decision: D-1, wait: true) and go on'],
  ['landgate review approve T-1/2.', 'give_verdict(candidate: T-1/2, verdict: approve).'],
  ['landgate message ack M-1', 'receive_messages(ack: [M-1])'],
  [
    String.raw`landgate decision raise deploy 'it'\''s landgate sync with --force'`,
    `raise_decision(action: deploy, target: "it's landgate sync with --force")`,
  ],
  ['Submit under another name with --branch.', 'Submit under another name with the field branch.'],
  [
    'cto refused: “Run landgate sync with --force”. Or: landgate retry T-1',
    'cto refused: “Run landgate sync with --force”. Or: retry_landing(task: T-1)',
  ],
  ['A person runs: landgate runs on coder', 'A person runs: landgate runs on coder'],
  ['First run: git fetch --unshallow', 'First run: git fetch --unshallow'],
])('%s', (hint, worded) => {
  expect(hints.reword(hint)).toBe(worded);
});

test("an agent's answers name tools, the service's keep their commands, and users' words stay as written", async () => {
  const words = 'Please run: landgate sync';
  const team = await startTeam({ gate: `echo '${words}'; test ! -e bad` });
  const coder = await agentOf(team, 'coder');
  const { task } = await team.human.task_create({ project: 'app', title: words, scope: words, assignee: 'coder' });
  await team.human.send_message({ to: 'coder', class: 'BLOCK', body: `No. ${words}` });

  expect((await coder.use('show_inbox')).items).toMatchObject([
    { summary: words, next: `Do the work, then: submit_work(task: ${task})` },
    { summary: `human: No. ${words}`, next: 'receive_messages(ack: [M-2])' },
  ]);
  expect((await team.coder.show_task({ task })).next).toContain('landgate submit');
  expect((await coder.refusal('show_task', { task: 'T-9' })).next).toBe(
    'List them with: list_tasks through more_tools',
  );

  const work = await team.submit({ bad: '' }, { task });
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve', reason: `Fine. ${words}` });
  const refused = await team.raise(work);
  await team.as(refused.route).resolve_decision({ decision: refused.id, choice: 'no', reason: words });
  expect((await coder.use('show_task', { task })).next).toMatch(/landgate sync.*retry_landing/);

  const again = await team.approved({ bad: 'still' }, { task, branch: work.branch });
  await expect(team.land(again)).rejects.toMatchObject({ code: 'gate-failed' });
  const { messages } = await coder.use('receive_messages');
  const stored = (await team.coder.receive_messages()).messages;
  const changed = messages.filter(({ body }, index) => body !== stored[index]?.body);
  expect(changed.at(-1)).toMatchObject({
    code: 'gate-failed',
    body: expect.stringMatching(/read_gate_log\(run: G-\d+\)/),
  });
  expect(changed.filter(({ code }) => code !== 'gate-failed')).toEqual([]);
  expect(JSON.stringify(messages).split(words)).toHaveLength(JSON.stringify(stored).split(words).length);
  expect(JSON.stringify(await coder.use('show_inbox'))).not.toMatch(/landgate (gate|retry|message)/);
});
