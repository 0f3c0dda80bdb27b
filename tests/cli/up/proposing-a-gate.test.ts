import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { proposeGate } from '../../../src/cli/up/propose-gate.js';
import { freeName } from '../../../src/cli/up/source-repository.js';
import { shipped } from '../../../src/protocol/home.js';
import { newUser } from '../../support/cli.js';

const propose = (files: Record<string, string>) =>
  proposeGate({ paths: Object.keys(files), read: async (path) => files[path] ?? '' });
const scripted = (script: string, more = {}) => ({
  'package.json': JSON.stringify({ scripts: { test: script }, ...more }),
});
const PYTEST = 'python3 -m pytest --junitxml=junit-pytest.xml';

test.each<[Record<string, string>, string[]]>([
  [{ ...scripted('mocha'), 'package-lock.json': '' }, ['npm ci && npm test']],
  [{ ...scripted('mocha'), 'pnpm-lock.yaml': '' }, ['pnpm install --frozen-lockfile && pnpm test']],
  [scripted('mocha', { devDependencies: { mocha: '*' } }), ['npm install && npm test']],
  [scripted('echo "Error: no test specified" && exit 1'), []],
  [{ 'package.json': '{' }, []],
  [{ 'tests/test_a.py': '' }, [PYTEST]],
  [
    { 'a_test.py': '', 'pyproject.toml': '[build-system]\n[project.optional-dependencies]\ndocs = []\n\ntest = []\n' },
    [`python3 -m venv ~/venv && . ~/venv/bin/activate && pip install -e '.[test]' pytest && ${PYTEST}`],
  ],
  [{ 'Cargo.toml': '', 'go.mod': '', Makefile: 'test:' }, ['cargo test --workspace', 'go test ./...']],
  [{ Makefile: 'check := 1\n.PHONY: check\nall test: a\n' }, ['make test']],
  [{ Makefile: 'all:\n' }, []],
])('%j gets the gate %j', async (files, commands) => {
  expect((await propose(files)).steps.map(({ run }) => run)).toEqual(commands);
});

test.each(['jest', 'vitest run && eslint .', 'cd api && vitest', 'vitest --reporter=dot', 'node --test | tee log'])(
  'no report is promised for the script %s',
  async (script) => {
    expect((await propose(scripted(script))).steps).toEqual([{ name: 'test', run: 'npm test' }]);
  },
);

test.each([
  ['node --test a.test.mjs', 'node:test'],
  ['true && vitest run', 'vitest'],
])('the script %s writes the report that is proposed', async (script, runner) => {
  const user = newUser();
  onTestFinished(user.remove);
  const files = { ...scripted(script), 'a.test.mjs': `import { test } from '${runner}'; test('adds up', () => {});` };
  user.shell.write(files);
  symlinkSync(shipped('node_modules'), join(user.root, 'node_modules'));
  const { steps, testPaths } = await propose(files);

  execFileSync('sh', ['-c', steps[0]!.run], {
    cwd: user.root,
    env: { PATH: process.env.PATH, HOME: user.root, npm_config_update_notifier: 'false' },
  });
  expect(readFileSync(join(user.root, steps[0]!.junit!), 'utf8')).toMatch(/<testcase.* name="adds up"/);
  expect(testPaths).toEqual(['**/*.test.*', 'package.json']);
});

test("a project's name is its folder's, made valid and free", () => {
  expect(
    ['/a/My App!', '/a/.dotfiles', '/a/日本', '/a/x.git', '/a/App'].map((at) => freeName(at, ['app', 'app-2'])),
  ).toEqual(['My-App', 'dotfiles', 'project', 'x', 'App-3']);
});
