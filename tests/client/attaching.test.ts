import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { findCaller } from '../../src/client/caller.js';
import { BIN, type Cli, type Shell, startCli } from '../support/cli.js';

let cli: Cli;
beforeAll(async () => {
  cli = await startCli();
});
afterAll(() => cli.remove());

const read = (shell: Shell, path: string) => readFileSync(join(shell.cwd, path), 'utf8');

test("five worktrees are five instances, and none is the person, though the person's token is set", async () => {
  const source = await cli.addProject('app');
  const names = [1, 2, 3, 4, 5].map((n) => `coder-${n}`);
  for (const name of names) source.git('worktree', 'add', '-b', name, join(cli.root, name));
  const trees = names.map((name) => cli.human.in(join(cli.root, name)));

  await Promise.all(trees.map((tree, n) => tree.landgate('attach', 'app', '--as', `coder-${n + 1}`)));

  const callers = await Promise.all(trees.map((tree) => tree.json('whoami')));
  expect(callers).toMatchObject(names.map((instance) => ({ instance, role: 'coder' })));
  expect(await cli.human.in(source.cwd).json('whoami')).toMatchObject({ instance: 'human' });

  const [first, second] = trees as [Shell, Shell];
  first.write({ 'deep/a.txt': 'a' });
  expect(await first.in(join(first.cwd, 'deep')).json('submit', '-m', 'Add a')).toMatchObject({
    submittedBy: 'coder-1',
  });
  expect(first.git('show', '--name-only', '--format=')).toBe('deep/a.txt');
  expect(await first.refusal('approve', 'T-1')).toMatchObject({ code: 'people-only' });
  expect((await second.tryGit('push', '--force', 'landgate', 'HEAD:coder-1')).stderr).toContain('not-owner');

  first.git('init', '--quiet', 'inner');
  expect(await first.in(join(first.cwd, 'inner')).json('whoami')).toMatchObject({ instance: 'coder-1' });
});

test('attach adds to MCP settings with no token, keeps them out of commits, and warns of the forge', async () => {
  const files = { '.mcp.json': '\uFEFF{\r\n"mcpServers": {"docs": {"command": "docs"}}, "other": 1\r\n}\r\n' };
  const source = await cli.addProject('settings');
  source.write(files);
  source.write({ '.codex/config.toml': '# Mine\r\nmodel = "fast"\r\n' });
  source.git('remote', 'add', 'origin', 'https://me:secret@forge.invalid/app.git');
  mkdirSync(join(cli.root, 'bin'));
  symlinkSync(BIN, join(cli.root, 'bin/landgate'));
  const checkout = cli.human.in(source.cwd).with({ PATH: `${join(cli.root, 'bin')}:${process.env.PATH}` });

  const { warnings } = await checkout.json('attach', 'settings', '--as', 'writer');

  const server = { command: 'landgate', args: ['mcp', '--tools', 'core'] };
  const claude = { mcpServers: { docs: { command: 'docs' }, landgate: server }, other: 1 };
  expect(JSON.parse(read(checkout, '.mcp.json'))).toEqual(claude);
  const codex = read(checkout, '.codex/config.toml');
  expect(parseToml(codex)).toEqual({
    model: 'fast',
    mcp_servers: { landgate: { ...server, cwd: source.cwd, default_tools_approval_mode: 'approve' } },
  });
  expect(codex).toContain('# Mine');
  expect(checkout.git('status', '--porcelain')).toBe('');
  expect(warnings[0]).toContain('can still push to origin (https://forge.invalid/app.git)');

  checkout.git('remote', 'set-url', '--push', 'origin', 'DISABLED');
  expect(await checkout.json('attach', 'settings', '--as', 'writer')).toMatchObject({ warnings: [] });
  expect(read(checkout, '.codex/config.toml')).toBe(codex);
});

test('a refused attach makes no instance and changes no file', async () => {
  const checkout = cli.human.in((await cli.addProject('refused')).cwd);
  expect(await checkout.refusal('attach', 'refused', '--as', 'human')).toMatchObject({ code: 'invalid-request' });
  checkout.write({ '.codex/config.toml': 'mcp_servers = { docs = { command = "docs" } }\n' });

  expect((await checkout.refusal('attach', 'refused', '--as', 'nobody')).message).toContain('config.toml');

  const { instances } = await cli.human.call('list_instances', {});
  expect(instances.map(({ name }) => name)).not.toContain('nobody');
  expect(existsSync(join(checkout.cwd, '.mcp.json'))).toBe(false);
});

test('an attached checkout takes another instance only from outside', async () => {
  const checkout = cli.human.in((await cli.addProject('twice')).cwd);
  await checkout.landgate('attach', 'twice', '--as', 'coder', '--client', 'none');

  const refusal = await checkout.refusal('attach', 'twice', '--as', 'reviewer');
  expect(refusal).toMatchObject({ code: 'people-only', next: expect.stringContaining('--checkout') });
  await cli.human.landgate('attach', 'twice', '--as', 'reviewer', '--checkout', 'twice');

  expect(await checkout.json('whoami')).toMatchObject({ instance: 'reviewer' });
  expect(await (await cli.as('pm')).in(checkout.cwd).json('whoami')).toMatchObject({ instance: 'pm' });
});

test('a saved login is used only at a terminal', async () => {
  const shell = cli.shell.with({ XDG_CONFIG_HOME: join(cli.root, 'elsewhere') });
  const login = (token: string) => {
    const { child, ended } = shell.start('login', cli.url);
    child.stdin.end(`${token}\r\n`);
    return ended;
  };
  expect(await login((await cli.as('coder')).token)).toMatchObject({ status: 1 });
  expect(await login('lgp_wrong')).toMatchObject({ status: 1 });
  expect(await login(cli.human.token)).toMatchObject({ status: 0 });

  expect(await shell.atTerminal().landgate('whoami')).toContain('human (human)');
  expect((await shell.refusal('whoami')).message).toContain('only when standard input is a terminal');
});

test("a caller that must be an agent refuses a person's token", ({ onTestFinished }) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('LANDGATE_TOKEN', cli.human.token);

  expect(findCaller({ folder: cli.root })).toMatchObject({ token: cli.human.token });
  expect(() => findCaller({ folder: cli.root, agentsOnly: true })).toThrow("a person's token");
});
