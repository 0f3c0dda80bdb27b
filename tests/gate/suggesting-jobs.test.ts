import { expect, test } from 'vitest';
import { readWorkspaces } from '../../src/gate/workspaces/read-workspaces.js';
import { suggestJobs } from '../../src/gate/workspaces/suggest-jobs.js';
import { gateSettings } from '../../src/protocol/settings/gate-settings.js';
import { Shell } from '../support/cli.js';
import { startTeam } from '../support/team.js';

async function suggest(files: Record<string, string | object>) {
  const texts = Object.entries(files).map(([path, content]): [string, string] => [
    path,
    typeof content === 'string' ? content : JSON.stringify(content),
  ]);
  const paths = Object.keys(files);
  const suggestion = suggestJobs(await readWorkspaces({ paths, read: async () => new Map(texts) }), paths);
  gateSettings.parse({ steps: [], jobs: suggestion.jobs });
  return suggestion;
}

const [test_, build] = [{ test: 'node --test' }, { build: 'tsc' }];

test('each npm workspace gets a job that sees all it depends on, and builds that first', async () => {
  const { jobs, notes } = await suggest({
    'package.json': { workspaces: { packages: ['./packages/*/', '!packages/old'] }, scripts: test_ },
    'package-lock.json': '',
    'tsconfig.base.json': '',
    'README.md': '',
    'docs/a.md': '',
    'vendor/dep/package.json': {},
    'packages/api/package.json': { name: 'api', scripts: test_, dependencies: { db: '*', lodash: '^4' } },
    'packages/api/fixtures/package.json': 'not JSON, and no workspace',
    'packages/db/package.json': { name: 'db', scripts: { compile: 'tsc' }, devDependencies: { util: '*', api: '*' } },
    'packages/util/package.json': { name: 'util', scripts: build, dependencies: { dep: 'file:../../vendor/dep' } },
    'packages/idle/package.json': { scripts: { test: 'echo "Error: no test specified" && exit 1' } },
    'packages/old/package.json': { name: 'old', scripts: test_ },
  });

  const shared = ['package.json', 'package-lock.json', 'tsconfig.base.json', '!**/{README,CHANGELOG}.md'];
  expect(jobs.map(({ name }) => name)).toEqual(['api', 'db', 'util']);
  expect(jobs[0]).toEqual({
    name: 'api',
    inputs: ['packages/api', 'packages/db', 'packages/util', 'vendor/dep', ...shared],
    steps: [
      { name: 'install', run: 'npm ci' },
      { name: 'build', run: 'npm run build -w ./packages/util && npm run compile -w ./packages/db' },
      { name: 'test', run: 'npm run test -w ./packages/api' },
    ],
  });
  expect(jobs[2]?.inputs).toEqual(['packages/util', 'vendor/dep', ...shared]);
  expect(notes.join('\n')).toMatch(/script: packages\/idle\.\n.*anything in: README.md, docs\..*\n.*root's own test/);
});

test("pnpm's aliases and paths count, as do the root's packages, and a folder's name stays one word", async () => {
  const { manager, jobs } = await suggest({
    'package.json': { devDependencies: { lint: 'workspace:*' } },
    'pnpm-workspace.yaml': "packages:\r\n  - 'apps/**' # all\r\n  - libs/*\r\n",
    'pnpm-lock.yaml': '',
    "apps/it's $x/package.json": { name: 'twin', scripts: test_, dependencies: { b: 'workspace:@s/a@^1' } },
    'apps/web/package.json': { name: 'twin', scripts: test_, dependencies: { c: 'workspace:../../libs/c' } },
    'apps/web/node_modules/x/package.json': { scripts: test_ },
    'libs/a/package.json': { name: '@s/a' },
    'libs/c/package.json': {},
    'libs/lint/package.json': { name: 'lint' },
  });

  expect(manager).toBe('pnpm');
  expect(jobs.map(({ name, inputs }) => [name, ...inputs.slice(1, -3)])).toEqual([
    ["apps/it's $x", 'libs/a', 'libs/lint'],
    ['apps/web', 'libs/c', 'libs/lint'],
  ]);
  expect(jobs[0]?.steps.map(({ run }) => run)).toEqual([
    'pnpm install --frozen-lockfile',
    String.raw`pnpm --fail-if-no-match --filter './apps/it'\''s $x' run test`,
  ]);
});

test('what the scripts of a job name outside their workspace is given too, and not what other scripts name', async () => {
  const { jobs } = await suggest({
    'package.json': { workspaces: ['a'], scripts: { preinstall: 'node hooks/check', lint: 'node lint/all.js' } },
    'a/package.json': { scripts: { test: 'vitest --config=../.config/v.mts x.ts "../top.js"', docs: '../docs/make' } },
    ...Object.fromEntries(
      ['a/x.ts', 'hooks/check.js', 'lint/all.js', '.config/v.mts', 'top.js', 'docs/make'].map((path) => [path, '']),
    ),
  });

  expect(jobs[0]?.inputs).toEqual(['a', '.config', 'top.js', 'package.json', 'hooks']);
});

test.each([
  ['', '', false],
  ['', 'a=b\r\nlink-workspace-packages = true\r\n', true],
  ['linkWorkspacePackages: deep', '', true],
])('under pnpm with "%s" and the .npmrc %j, a plain range names a workspace: %s', async (setting, npmrc, isLinked) => {
  const { jobs } = await suggest({
    'pnpm-workspace.yaml': `packages: [a, b]\n${setting}`,
    '.npmrc': npmrc,
    'a/package.json': { scripts: test_, dependencies: { b: '^1' } },
    'b/package.json': { name: 'b' },
  });

  expect(jobs[0]?.inputs.includes('b')).toBe(isLinked);
});

const root = { 'package.json': { workspaces: ['*'] } };
const many = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`p${index}/package.json`, { scripts: test_ }]));

test.each([
  ['names a workspace that exists', { 'main.go': '' }],
  ['No workspace has a test or build script', { ...root, 'a/package.json': {} }],
  ['a/package.json cannot be read', { ...root, 'a/package.json': '{' }],
  ['package.json: workspaces', { 'package.json': { workspaces: 'a' } }],
  ['pnpm-workspace.yaml cannot be read', { 'pnpm-workspace.yaml': 'packages: [a' }],
  ['501 jobs, and a gate may have 500', { ...root, ...many(501) }],
  ['reads at most 2000', { ...root, ...many(2001) }],
])('it is refused with: %s', async (cause, files) => {
  await expect(suggest(files)).rejects.toMatchObject({ message: expect.stringContaining(cause) });
});

test('the command prints settings that a project takes, from files with a BOM, and reads no oversized one', async () => {
  const files = {
    'package.json': '\ufeff{"workspaces": ["*"]}\r\n',
    'ü/package.json': '{"scripts": {"test": "true"}}',
  };
  const team = await startTeam({ files });
  const env = { ...process.env, LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('coder') };

  const { stdout, stderr } = await new Shell({ cwd: team.root, env }).run('gate', 'suggest');

  expect(JSON.parse(stdout)).toMatchObject({ gate: { jobs: [{ name: 'ü', inputs: ['ü', 'package.json'] }] } });
  expect(stderr).toContain('landgate project set app --settings jobs.json');
  await team.land(await team.approved({ 'big/package.json': `{}${' '.repeat(300_000)}` }));
  await expect(team.coder.suggest_jobs({ project: 'app' })).rejects.toThrow(
    'big/package.json cannot be read: it is too large',
  );
  expect(await team.human.set_project({ project: 'app', settings: JSON.parse(stdout) })).toMatchObject({
    changed: [expect.stringContaining('gate')],
  });
});
