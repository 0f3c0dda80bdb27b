import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { fieldTable } from '../../scripts/docs/field-table.js';
import { shipped } from '../../src/protocol/home.js';

test('the check names a page that differs from the code and one that is missing, and mends neither', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'landgate-docs-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const docs = (...args: string[]) =>
    spawnSync(shipped('node_modules/.bin/tsx'), [shipped('scripts/docs/main.ts'), ...args], { cwd, encoding: 'utf8' });
  const codes = join(cwd, 'docs/reference/refusal-codes.md');
  docs();
  expect(docs('--check').status).toBe(0);

  writeFileSync(codes, readFileSync(codes, 'utf8').replace('`gate-failed` | 409', '`gate-failed` | 418'));
  rmSync(join(cwd, 'docs/reference/roles.md'));

  const check = docs('--check');
  expect(check.stderr.match(/^\S+(?= is stale)/gm)).toEqual([
    'docs/reference/refusal-codes.md',
    'docs/reference/roles.md',
  ]);
  expect(check.status).toBe(1);
  expect(readFileSync(codes, 'utf8')).toContain('418');
});

test('a table of fields shows nesting, defaults, ranges and links to shared shapes', () => {
  const owner = z.object({ name: z.string() });
  const schema = z.object({
    steps: z.array(z.object({ run: z.string().describe('a | b') })).optional(),
    pools: z.record(z.string(), z.object({ slots: z.int().min(1).max(8).default(2) })),
    owner: owner.nullable(),
  });

  const lines = fieldTable('Field', schema, 'input', new Map([[owner, 'An owner']])).split('\n');

  expect(lines.slice(2)).toEqual([
    '| `steps` | list of object, optional |  |',
    '| `steps[].run` | string | a \\| b |',
    '| `pools` | map to object |  |',
    '| `pools.NAME.slots` | integer (1 to 8), default `2` |  |',
    '| `owner` | [An owner](#an-owner) or null |  |',
  ]);
});
