import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { explain } from '../../scripts/replaying/explain.js';
import { History } from '../../scripts/replaying/history.js';
import { shipped } from '../../src/protocol/home.js';
import { Refusal } from '../../src/protocol/refusal.js';

const folder = mkdtempSync(join(tmpdir(), 'landgate-history-'));
const source = join(folder, 'a source');
afterAll(() => rmSync(folder, { recursive: true }));

const git = (...args: string[]) => execFileSync('git', args, { cwd: source, stdio: 'pipe' });

function commit(file: string, text: string) {
  writeFileSync(join(source, file), text);
  git('add', '.');
  git('commit', '-m', `Write ${file}`);
}

function branchOff(name: string, from: string, file: string) {
  git('switch', '-c', name, from);
  commit(file, name);
  git('switch', 'trunk');
}

beforeAll(() => {
  mkdirSync(source);
  git('init', '-b', 'trunk');
  commit('a', 'first');
  commit('b', 'second');
  commit('a', 'third');
  branchOff('clean', 'trunk~', 'c');
  branchOff('clashing', 'trunk~', 'a');
  branchOff('edited', 'clean', 'd');
  git('merge', 'clean');
  git('merge', '-X', 'theirs', 'clashing');
  git('merge', '--no-commit', 'edited');
  commit('by-hand', 'slipped into the merge');
  git('commit', '--allow-empty', '-m', 'Change nothing');
  commit('e', `${'<'.repeat(7)} ours\n`);
});

const replay = (...args: string[]) =>
  spawnSync(shipped('node_modules/.bin/tsx'), [shipped('scripts/replaying/main.ts'), ...args], { encoding: 'utf8' });

test('a replay lands each change, and gives the cause of each difference', () => {
  const { status, stdout, stderr } = replay(source, '7');

  expect(stderr).toBe('');
  expect(stdout).toMatch(/4\/7 \w+ conflict .*\n +plain git conflicts too, in a\n/);
  expect(stdout).toMatch(/5\/7 \w+ edited .*\n.* in by-hand\n/);
  expect(stdout).toContain(
    '7 changes, 3 of them merges: 4 equal, 1 conflict, 1 empty, 1 edited, 0 ambiguous, 0 unexplained',
  );
  expect(status).toBe(0);
});

test('a replay for flags counts what each change raises, and goes on after a red gate', () => {
  const args = [shipped('scripts/replaying/flags.ts'), source, '3', 'test -f e'];
  const { status, stdout } = spawnSync(shipped('node_modules/.bin/tsx'), args, { encoding: 'utf8' });

  expect(stdout).toMatch(/^1\/3 \w+ red: .*\n2\/3 \w+ empty: .*\n3\/3 \w+ conflict-markers: .*\n(.*\n)* +e:1: /);
  expect(stdout).toMatch(/3 changes: 0 tests-weakened, .* 1 conflict-markers, .* 1 red, 1 empty, 0 clear/);
  expect(status).toBe(0);
});

test('a wrong tree, or a refusal that plain git does not bear out, is unexplained', async () => {
  const history = await History.copy(source, join(folder, 'copy.git'));
  const [cleanMerge] = await history.rewind(5);
  const codes = ['merge-conflict', 'nothing-to-land', 'ambiguous-base', 'base-not-landed'] as const;

  const wrong = [
    { tip: `${cleanMerge!.id}^`, combined: [] },
    { tip: cleanMerge!.id, combined: ['c'] },
  ];
  for (const result of [...wrong, ...codes.map((code) => new Refusal(code, 'No.'))]) {
    expect(await explain(history, cleanMerge!, result)).toMatchObject({ kind: 'unexplained' });
  }
});

test('more changes than the repository has, and a count that is no number, are refused', () => {
  expect(replay(source, '8')).toMatchObject({ status: 1, stderr: expect.stringContaining('only 7 first-parent') });
  expect(replay(source, 'all')).toMatchObject({ status: 2, stderr: expect.stringContaining('Usage') });
});
