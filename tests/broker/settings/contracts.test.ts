import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ACTION_NAMES, GATED_ONLY } from '../../../src/protocol/actions.js';
import { shipped } from '../../../src/protocol/home.js';
import { operations } from '../../../src/protocol/operations/operations.js';
import { REFUSAL_CODES } from '../../../src/protocol/refusal-codes.js';

const CALLER_SIDE = ['submit_work', 'sync_work', 'fetch_review', 'start_task', 'more_tools'];
const OF_RUNS_AND_RUNNERS = ['end_run', 'report_gate'];
const FIELDS = ['spec_path', 'spec_commit'];

const roles = readdirSync(shipped('roles'))
  .filter((file) => file.endsWith('.json'))
  .map((file) => file.replace('.json', ''));

const read = (file: string) => readFileSync(shipped('roles', file), 'utf8');
const quoted = (text = '') => [...text.matchAll(/`([^`\n]+)`/g)].map((match) => match[1] ?? '');
const listAfter = (text: string, lead: string) => quoted(text.match(new RegExp(`${lead}[^:]*:([^]*?)\\.\\s`))?.[1]);

test('13 roles are shipped', () => {
  expect(roles).toHaveLength(13);
});

describe.each(roles)('the contract of %s', (role) => {
  const contract = read(`${role}.md`);
  const authority = contract.split('## Authority')[1] ?? '';

  test('has a purpose, duties, and the authority that its role file grants', () => {
    expect(contract.match(/^## .*/gm)).toEqual(['## Purpose', '## Duties', '## Authority']);
    expect(authority).toMatch(/Act unasked inside your grants/);
    expect(JSON.parse(read(`${role}.json`))).toMatchObject({
      withinRole: listAfter(authority, '- Within your role'),
      crossRole: listAfter(authority, '- With a decision'),
    });
  });

  test("lists the code's hard waits", () => {
    expect(listAfter(authority, 'The hard waits')).toEqual(GATED_ONLY);
  });

  test('names only operations, actions and refusal codes that exist', () => {
    const known = [
      ...Object.keys({ ...operations, ...REFUSAL_CODES }),
      ...ACTION_NAMES,
      ...CALLER_SIDE,
      ...OF_RUNS_AND_RUNNERS,
      ...FIELDS,
    ];
    const names = quoted(contract).filter((name) => /^[a-z]+([-_.][a-z]+)+$/.test(name) && !name.endsWith('.json'));

    expect(names.length).toBeGreaterThan(0);
    expect(names.filter((name) => !known.includes(name))).toEqual([]);
  });
});

test("the raise that merge-gate's contract shows is a well-formed technical merge raise", () => {
  const example = JSON.parse(read('merge-gate.md').match(/```json([^`]*)```/)?.[1] ?? '');

  expect(operations.raise_decision.input.parse(example)).toMatchObject({
    action: 'git.merge.protected',
    domain: 'technical',
  });
});
