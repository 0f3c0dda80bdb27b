import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { leaveAttachKey } from '../../src/client/attach-key.js';
import { checkoutAt, readIdentity, type Checkout } from '../../src/client/checkout-identity.js';
import { linkRepository } from '../../src/client/link-repository.js';
import { WorkTree } from '../../src/client/work-tree.js';
import { connect } from '../../src/protocol/client.js';
import { type Cli, type Shell, startCli, startProgram } from '../support/cli.js';

let cli: Cli;
beforeAll(async () => {
  cli = await startCli();
});
afterAll(() => cli.remove());

const read = (shell: Shell, path: string) => readFileSync(join(shell.cwd, path), 'utf8');
const checkoutOf = (shell: Shell) => checkoutAt(shell.cwd) as Checkout;

/** A person's checkout with an attach key. Its shells have no token and no terminal. */
async function keyed(project: string, files?: Record<string, string>) {
  const own = await cli.addProject(project, { files });
  await leaveAttachKey(cli.human.call, checkoutOf(own), { url: cli.url, project });
  const worktree = (path: string) => {
    own.git('worktree', 'add', '--quiet', path);
    return own.in(join(own.cwd, path));
  };
  return { own, worktree };
}

function snapshot(shell: Shell) {
  const entries = readdirSync(shell.cwd, { recursive: true, withFileTypes: true })
    .map((entry) => ({ file: entry.isFile(), path: join(entry.parentPath, entry.name).slice(shell.cwd.length + 1) }))
    .filter(({ path }) => !path.startsWith('.git/') || /^\.git\/(config|info\/exclude|landgate.*)$/.test(path));
  return Object.fromEntries(entries.map(({ file, path }) => [path, file && read(shell, path)]));
}

function runHook(settings: Shell, event: string, where: Shell) {
  const { command } = JSON.parse(read(settings, '.claude/settings.local.json')).hooks[event].at(-1).hooks[0];
  return startProgram(['sh', '-c', command], where.options).ended;
}

test('a bare attach makes one coder however often it runs, and detach puts both checkouts back', async () => {
  const { own, worktree } = await keyed('bare');
  const tree = worktree('../bare-1');
  tree.write({
    '.claude/settings.local.json': '\uFEFF{"hooks":{"Stop":[{"hooks":[]}]}}',
    '.codex/config.toml': '# Mine',
  });
  const before = [snapshot(own), snapshot(tree)];

  const both = await Promise.all([tree.json('attach'), tree.json('attach')]);

  expect(both).toMatchObject([{ instance: 'bare-1', role: 'coder', project: 'bare' }, { instance: 'bare-1' }]);
  expect(JSON.parse(read(tree, '.claude/settings.local.json')).hooks.Stop).toMatchObject([
    { hooks: [] },
    { hooks: [{ command: expect.stringContaining('pending --wait'), timeout: 86_400 }] },
  ]);
  expect([own.git('status', '--porcelain'), tree.git('status', '--porcelain')]).toEqual(['', '']);
  await cli.human.call('send_message', { to: 'bare-1', class: 'REQUEST', body: 'Hello' });
  expect(await runHook(tree, 'Stop', tree)).toMatchObject({ status: 2 });
  const agent = readIdentity(checkoutOf(tree)) ?? expect.unreachable();
  const withToken = own.with({ LANDGATE_URL: cli.url, LANDGATE_TOKEN: agent.token });
  expect(await runHook(own, 'Stop', withToken)).toMatchObject({ status: 0 });

  expect(await tree.json('detach')).toMatchObject({ instance: 'bare-1', warnings: [] });

  expect([snapshot(own), snapshot(tree)]).toEqual(before);
  await expect(connect(agent)('whoami', {})).rejects.toMatchObject({ code: 'invalid-token' });
  expect(await tree.json('detach')).toMatchObject({ detached: false });
});

test('detach keeps later edits, and what another worktree needs', async () => {
  const { worktree } = await keyed('edits');
  const [tree, other] = [worktree('../edits-1'), worktree('../edits-2')];
  await Promise.all([tree.landgate('attach'), other.landgate('attach')]);
  const settings = JSON.parse(read(tree, '.claude/settings.local.json'));
  settings.permissions.allow.push('Bash(make)');
  tree.write({
    '.claude/settings.local.json': JSON.stringify(settings),
    '.codex/config.toml': `${read(tree, '.codex/config.toml')}[tui]\nanimations = false\n`,
  });

  await tree.landgate('attach');
  await tree.landgate('detach');

  expect(JSON.parse(read(tree, '.claude/settings.local.json'))).toEqual({ permissions: { allow: ['Bash(make)'] } });
  expect(read(tree, '.codex/config.toml')).toBe('[tui]\nanimations = false\n');
  expect(other.git('status', '--porcelain')).toBe('');
  expect(await other.tryGit('fetch', 'landgate')).toMatchObject({ status: 0 });
});

test("with no terminal, attach takes no other role, no instance that exists, and not the person's checkout", async () => {
  const { own, worktree } = await keyed('limited');
  const tree = worktree('../limited-1');

  expect(await tree.refusal('attach', '--role', 'reviewer')).toMatchObject({ code: 'invalid-token' });
  expect(await tree.refusal('attach', '--as', 'cto')).toMatchObject({ code: 'already-exists' });
  expect(await own.refusal('attach', '--as', 'taker')).toMatchObject({ code: 'invalid-token' });
  expect(await own.json('attach')).toMatchObject({ instance: null });

  expect([own, tree].map((shell) => readIdentity(checkoutOf(shell)))).toEqual([undefined, undefined]);
});

test('the hooks make a coder of each worktree that Claude Code creates, and of no other', async () => {
  const { own, worktree } = await keyed('hooked');
  await worktree('../hooked-1').landgate('attach');
  const [created, byHand] = [worktree('.claude/worktrees/login'), worktree('../hooked-2')];

  const [{ stdout }] = await Promise.all([runHook(own, 'SessionStart', created), runHook(own, 'SessionStart', byHand)]);

  expect(JSON.parse(stdout).hookSpecificOutput.additionalContext).toContain('coder login of the project hooked');
  expect(await created.json('whoami')).toMatchObject({ instance: 'login' });
  expect(readIdentity(checkoutOf(byHand))).toBeUndefined();

  const served = worktree('.claude/worktrees/served');
  await served.landgate('mcp', '--tools', 'core');
  expect(readIdentity(checkoutOf(served))).toMatchObject({ instance: 'served' });
});

test('a tracked .mcp.json is left alone, and one that an earlier attach hid is put back, so sync can change it', async () => {
  const committed = '{ "mcpServers": {} }\n';
  const { worktree } = await keyed('tracked', { '.mcp.json': committed });
  const [tree, old] = [worktree('../tracked-1'), worktree('../tracked-2')];
  await Promise.all([tree.landgate('attach'), old.landgate('attach', '--client', 'none')]);
  rmSync(join(checkoutOf(old).gitDir, 'landgate-settings.json'));
  old.git('update-index', '--skip-worktree', '.mcp.json');
  old.write({ '.mcp.json': JSON.stringify({ mcpServers: { landgate: { command: 'landgate', args: ['mcp'] } } }) });

  await old.landgate('attach');

  for (const shell of [tree, old]) {
    expect([read(shell, '.mcp.json'), shell.git('ls-files', '-t')]).toEqual([committed, 'H .mcp.json']);
    expect(read(shell, '.claude/skills/landgate/.mcp.json')).toContain('"core"');
  }
  tree.write({ '.mcp.json': '{}\n' });
  await cli.land((await tree.json('submit', '-m', 'Empty it')).candidate);
  await old.landgate('sync');
  expect(read(old, '.mcp.json')).toBe('{}\n');
});

test("detach in a person's checkout undoes up, and ends the key", async () => {
  const own = await cli.addProject('undone');
  const before = snapshot(own);
  await linkRepository(WorkTree.around(own.cwd), { home: cli.home, url: cli.url, project: 'undone' }, 'main');
  await leaveAttachKey(cli.human.call, checkoutOf(own), { url: cli.url, project: 'undone' });
  await own.landgate('attach');

  const { ended } = await own.json('detach');

  expect(snapshot(own)).toEqual(before);
  const { tokens } = await cli.human.call('list_tokens', {});
  expect(tokens.find(({ id }) => id === ended)).toMatchObject({ project: 'undone', revokedAt: expect.any(String) });
});

test("a remote that the user made gets the agent's credential, and outlasts a detach while the service is down", async () => {
  const { own, worktree } = await keyed('theirs');
  own.git('remote', 'add', 'landgate', `${cli.url}/git/theirs.git`);
  const config = read(own, '.git/config');
  const tree = worktree('../theirs-1');
  await tree.landgate('attach');
  expect(await tree.tryGit('fetch', 'landgate')).toMatchObject({ status: 0 });
  const identity = join(checkoutOf(tree).gitDir, 'landgate-worktree');
  writeFileSync(identity, readFileSync(identity, 'utf8').replace(cli.url, `unix:${join(cli.root, 'stopped.sock')}`));

  expect(await tree.json('detach')).toMatchObject({ warnings: [expect.stringContaining('was not ended')] });

  expect([read(own, '.git/config'), existsSync(identity)]).toEqual([config, false]);
});
