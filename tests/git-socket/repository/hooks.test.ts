import fs, { appendFileSync, chmodSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder, startTeam, type Team } from '../../support/team.js';
import { expectRefused, latestEvent, refsOf } from '../push/refused-push.js';

async function healthOf(team: Team) {
  const { ok, checks } = await team.human.check_health();
  return { ok, ...Object.fromEntries(checks.map(({ name, state, detail }) => [name, `${state}: ${detail}`])) };
}

test('a hook that is missing, changed or without its run bit is restored before a push', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  await checkout.commit({ 'a.txt': 'a' });
  const hook = (name = '') => join(team.bare.folder, 'hooks', name);
  const guards = ['pre-receive', 'reference-transaction'];

  for (const [hooks, damage] of [
    [guards, (name) => rmSync(hook(name))],
    [guards, (name) => chmodSync(hook(name), 0o600)],
    [guards, (name) => [rmSync(hook(name)), mkdirSync(hook(name))]],
    [['forward'], (name) => writeFileSync(hook(name), 'exit 0\n')],
    [['forward', 'post-receive', ...guards], () => rmSync(hook(), { recursive: true, force: true })],
  ] as [string[], (name: string) => unknown][]) {
    const earlier = await latestEvent(team, 'hooks.restored');
    hooks.forEach(damage);

    await expectRefused(team, checkout, ['origin', 'HEAD:main'], 'protected-branch');

    const event = await latestEvent(team, 'hooks.restored');
    expect(event?.body).toEqual({ hooks });
    expect(event?.seq).toBeGreaterThan(earlier?.seq ?? 0);
  }

  await team.bare.git('config', 'core.hooksPath', '/dev/null');
  await expectRefused(team, checkout, ['origin', 'HEAD:main'], 'protected-branch');
});

test('where the disk lets no hook run, no push is taken', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  await checkout.commit({ 'a.txt': 'a' });
  // This is how a noexec mount answers, whatever the file's mode.
  const denied = vi.spyOn(fs, 'accessSync').mockImplementation(() => {
    throw Object.assign(new Error('permission denied'), { code: 'EACCES' });
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    denied.mockRestore();
    syncBuiltinESMExports();
  });

  expect(await expectRefused(team, checkout, ['origin', 'HEAD:refs/heads/work'], 'home-invalid')).toContain('noexec');
});

test('doctor proves that a direct push is refused, mends the hooks, and names what else is wrong', async () => {
  const team = await startTeam();
  const { commit } = await team.submit({ 'a.txt': 'a' });
  const refs = await refsOf(team);

  expect(await healthOf(team)).toMatchObject({
    ok: true,
    'app: hooks': 'ok: They are as shipped.',
    'app: direct push': 'ok: A push by file path was refused.',
  });
  await team.human.list_projects();
  expect(await latestEvent(team, 'action.refused')).toBeUndefined();
  expect(await refsOf(team)).toBe(refs);

  chmodSync(join(team.bare.folder, 'hooks/pre-receive'), 0o600);
  appendFileSync(join(team.bare.folder, 'config'), '[core]\n\thooksPath = /dev/null\n');
  await team.bare.git('update-ref', 'refs/heads/main', commit);
  chmodSync(team.home.root, 0o755);
  expect(await healthOf(team)).toMatchObject({
    ok: false,
    permissions: expect.stringMatching(/^failed: Other users can enter/),
    'app: hooks': 'warning: Changed, and now restored: pre-receive, core.hookspath.',
    'app: direct push': 'ok: A push by file path was refused.',
    'app: branches': expect.stringMatching(/^failed: branch-drifted: main/),
  });

  renameSync(team.bare.folder, join(team.root, 'moved.git'));
  expect(await healthOf(team)).toMatchObject({ 'app: repository': expect.stringMatching(/^failed: .*app\.git/) });
  expect(existsSync(team.bare.folder)).toBe(false);
});

test('doctor fails when a direct push gets through, and takes its probe away again', async () => {
  const team = await startTeam();
  const refs = await refsOf(team);
  writeFileSync(join(team.root, 'included'), '[core]\n\thooksPath = /dev/null\n');
  await team.bare.git('config', 'include.path', join(team.root, 'included'));

  expect(await healthOf(team)).toMatchObject({ ok: false, 'app: direct push': expect.stringMatching(/^failed: /) });
  expect(await refsOf(team)).toBe(refs);
});

test('doctor names a git that is too old, and a sandbox that a project needs and that does not work', async () => {
  const team = await startTeam({ gate: 'true' });
  expect(await healthOf(team)).toMatchObject({
    git: expect.stringMatching(/^ok: /),
    sandbox: expect.stringMatching(/^warning: /),
  });
  team.editBusiness(({ projects }) => Object.assign(projects.app.gate, { sandbox: 'bwrap' }));
  const programs = scratchFolder();
  const old = `case "$*" in *version) exec echo git version 2.9.5 ;; esac\nPATH='${process.env.PATH}' exec git "$@"`;
  writeFileSync(join(programs, 'git'), `#!/bin/sh\n${old}\n`, { mode: 0o700 });
  writeFileSync(join(programs, 'bwrap'), '#!/bin/sh\necho bwrap: No permissions >&2\nexit 1\n', { mode: 0o700 });
  vi.stubEnv('PATH', `${programs}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());

  expect(await healthOf(team)).toMatchObject({
    ok: false,
    git: expect.stringMatching(/^failed: .*2\.9\.5/),
    sandbox: expect.stringMatching(/^failed: .*No permissions/),
  });
  await expect(team.human.add_project({ name: 'lib', gate: { steps: [] } })).rejects.toMatchObject({
    code: 'gate-unavailable',
    next: expect.stringContaining('--sandbox none'),
  });
});
