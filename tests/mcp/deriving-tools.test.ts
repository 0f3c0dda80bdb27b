import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { LongAnswers } from '../../src/mcp/long-answers.js';
import { offer } from '../../src/mcp/offers.js';
import { operationTool } from '../../src/mcp/operation-tool.js';
import { listed } from '../../src/mcp/tool.js';
import { usingDecision, waiting } from '../../src/protocol/fields.js';
import { shipped } from '../../src/protocol/home.js';
import { operations } from '../../src/protocol/operations/operations.js';

const { signal } = new AbortController();
const grantsOf = (role) => ({ role, ...JSON.parse(readFileSync(shipped('roles', `${role}.json`), 'utf8')) });

test.each([
  ['coder', 'task_reassign', undefined],
  ['coder', 'land_work', undefined],
  ['coder', 'create_token', undefined],
  ['reviewer', 'task_close', undefined],
  ['coder', 'task_close', /withdraw a task of your own/],
  ['coder', 'task_scope', /arbiter.*raise_decision for task\.scope\.change/],
  ['coder', 'add_instance', /outside your grants.*role\.add, with NAME:ROLE as target/],
  ['merge-gate', 'land_work', /raise_decision for git\.merge\.protected/],
  ['security-reviewer', 'send_message', /You can answer with replyTo/],
  ['pm', 'task_reassign', /to another instance\.$/],
])('%s is offered %s as %s', (role, name, description) => {
  expect(offer(name, operations[name], grantsOf(role))).toEqual(description && expect.stringMatching(description));
});

test('a pm whose limits take a task field away can still raise for it', () => {
  const limited = { role: 'pm', withinRole: [], crossRole: [] };

  expect(offer('task_reassign', operations.task_reassign, limited)).toContain('outside your grants');
});

describe('a newly declared operation', () => {
  const declare = (access, shape) => ({
    description: 'New.',
    access,
    input: z.strictObject(shape),
    output: z.object({ text: z.string() }),
  });

  test('is offered outside the grants only if it takes a decision', () => {
    expect(offer('new', declare('role.end', usingDecision), grantsOf('coder'))).toContain('role.end');
    expect(offer('new', declare('role.end', {}), grantsOf('coder'))).toBeUndefined();
  });

  test.each([undefined, 3600])('waits for less than 45 seconds when asked for %s', async (waitSeconds) => {
    const echo: any = async (_, request) => request;
    const tool = operationTool(echo, 'new', declare('read', waiting));

    expect(await tool.run({ wait: true, waitSeconds }, signal)).toEqual({ wait: true, waitSeconds: 40 });
    expect(listed(tool).outputSchema?.properties).toHaveProperty('notYet');
  });

  test('is asked again for a smaller page only if it changes nothing', async () => {
    const asked = { read: 0, party: 0 };
    for (const access of ['read', 'party']) {
      const escapes: any = async (_, { pageBytes }) => ++asked[access] && { text: '\x1b'.repeat(pageBytes) };
      await operationTool(escapes, 'new', declare(access, { pageBytes: z.int() })).run({}, signal);
    }

    expect(asked).toEqual({ read: 2, party: 1 });
  });
});

test('a long answer keeps its shape, and read_more gives all that was cut from it', async () => {
  const answers = new LongAnswers();
  const text = 'a😀'.repeat(5000);
  const items = Array.from({ length: 900 }, (_, index) => ({ id: `M-${index}` }));

  const short: any = answers.fit({ text, items, id: 'T-1' });
  let rest = '';
  for (let page = short; page.more; rest += page.text) page = await answers.readMore.run({ cursor: page.more }, signal);

  const [, textRest, itemsRest] = rest.split(/\n?--- .* ---\n/);
  expect(short.text.replace(/… \[cut.*/, '') + textRest).toBe(text);
  expect([
    ...short.items,
    ...itemsRest
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ]).toEqual(items);
  await expect(answers.readMore.run({ cursor: '9-0' }, signal)).rejects.toMatchObject({ code: 'not-found' });
});
