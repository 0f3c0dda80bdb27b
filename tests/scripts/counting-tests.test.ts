import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { shipped } from '../../src/protocol/home.js';

const folder = mkdtempSync(join(tmpdir(), 'landgate-count-'));
afterAll(() => rmSync(folder, { recursive: true }));

const run = (tool: string, ...args: string[]) =>
  spawnSync(shipped('node_modules/.bin', tool), args, { cwd: folder, encoding: 'utf8' });

function count(...reports: string[]) {
  const { status, stdout } = run('tsx', shipped('scripts/ci/count-tests.ts'), ...reports);
  return { status, lastLine: stdout.trimEnd().split('\n').at(-1) };
}

function countAfterRunning(files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  run('vitest', 'run', '--globals', '--reporter=json', '--outputFile=report.json', ...Object.keys(files));
  return count('report.json');
}

test('a run in which every test passes succeeds', () => {
  const files = { 'green.test.js': "test('a', () => {}); test('b', () => {});" };
  expect(countAfterRunning(files)).toEqual({ status: 0, lastLine: '2 passed, 0 failed' });
});

test('a failed test, a skipped test and a file that does not load each count as failed', () => {
  const files = {
    'mixed.test.js': "test('a', () => {}); test('b', () => expect(1).toBe(2)); test.skip('c', () => {});",
    'broken.test.js': "throw new Error('does not load');",
  };
  expect(countAfterRunning(files)).toEqual({ status: 1, lastLine: '1 passed, 3 failed' });
});

test('several reports are added up, and one that is missing fails the whole', () => {
  countAfterRunning({ 'one.test.js': "test('a', () => {});" });
  expect(count('report.json', 'report.json')).toEqual({ status: 0, lastLine: '2 passed, 0 failed' });
  expect(count('report.json', 'missing.json')).toEqual({ status: 1, lastLine: '1 passed, 0 failed' });
});

test('a run that left no report fails', () => {
  expect(count('missing.json')).toEqual({ status: 1, lastLine: '0 passed, 0 failed' });
});
