import { execFileSync } from 'node:child_process';
import { closeSync, constants, existsSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import lockfile from 'proper-lockfile';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DEADLINES } from '../../../src/protocol/limits.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { expectLandedOnce, recorded } from '../../stories/faults/fault-rig.js';
import { setLimits } from '../../support/limits.js';
import { inbox, outcome } from '../../support/outcomes.js';
import { scratchFolder, startTeam, type Team } from '../../support/team.js';
import { endsOf, MAIN, until } from '../queue/steered-gate.js';
import { addLib, checksOf, healthOf } from './two-projects.js';

/** Longer than any test, so that a call which waits for the lock fails its test. */
const NEVER = 3600;

/** As another program. Returns the release. */
async function holdLock({ bare }: Team) {
  const release = await lockfile.lock(bare.folder, { stale: NEVER * 1000, update: 1000, retries: 50 });
  onTestFinished(() => release().catch(() => {}));
  return release;
}

/** Puts a `git` on PATH that, once told to, stops before each command for `app` whose words match a shell pattern. */
function stallingGit(pattern: string) {
  const folder = scratchFolder();
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const stall = `while [ -e '${folder}/stall' ]; do : > '${folder}/stalled'; sleep 0.05; done`;
  const script = `#!/bin/sh\ncase "$GIT_DIR $*" in */app.git\\ ${pattern}) ${stall} ;; esac\nexec '${real}' "$@"\n`;
  writeFileSync(join(folder, 'git'), script, { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}${delimiter}${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return {
    stall: () => writeFileSync(join(folder, 'stall'), ''),
    stalled: () => until(() => expect(existsSync(join(folder, 'stalled'))).toBe(true)),
    letGo: () => rmSync(join(folder, 'stall')),
  };
}

test("while a project's lock is held, an edit is in force at once, and only its new protect list waits", async () => {
  setLimits(DEADLINES, { repositoryLock: NEVER });
  const team = await startTeam();
  const lib = await addLib(team);
  const { branch, commit } = await team.submit({ a: 'a' });
  const checkout = await team.clone();
  await checkout.commit({ b: 'b' });
  const release = await holdLock(team);

  team.editBusiness(({ instances, projects }) => {
    instances.ada = { role: 'human' };
    projects.app.protect.push(branch);
    projects.app.strategy = 'squash';
    projects.lib.protect.push('stable');
  });

  expect(await team.as('ada').whoami()).toMatchObject({ role: 'human' });
  const push = checkout.attempt('push', 'origin', branch);
  expect(await lib.land()).toBe('landed');
  expect((await team.human.list_projects()).projects).toMatchObject([
    { protect: ['main'], strategy: 'squash' },
    { protect: ['main', 'stable'] },
  ]);
  expect(await inbox(team.human)).not.toContain('business business.json');
  await verifyHome(team.home.root);

  await release();
  expect((await push).stderr).toContain('protected-branch');
  expect((await verifyHome(team.home.root)).branches).toContainEqual(expect.objectContaining({ branch, tip: commit }));
});

test('a push that was admitted before an edit cannot write the branch that the edit protects', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  await checkout.commit({ a: 'a' });
  // Git runs this hook after pre-receive, and before it writes the ref.
  const doors = scratchFolder();
  const hook = `#!/bin/sh\n: > '${doors}/admitted'\nwhile [ -e '${doors}/admitted' ]; do sleep 0.05; done\n`;
  writeFileSync(join(team.bare.folder, 'hooks/update'), hook, { mode: 0o700 });
  const push = checkout.attempt('push', 'origin', 'HEAD:refs/heads/stable');
  await until(() => expect(existsSync(join(doors, 'admitted'))).toBe(true));
  await holdLock(team);

  team.editBusiness(({ projects }) => projects.app.protect.push('stable'));
  await team.human.whoami();
  rmSync(join(doors, 'admitted'));

  expect((await push).ok).toBe(false);
  expect(recorded(team, "SELECT body ->> 'code' FROM events WHERE kind = 'action.refused'")).toEqual([
    'protected-branch',
  ]);
  expect(await team.bare.git('for-each-ref', 'refs/heads/stable')).toBe('');
});

test('a protect list that names a branch with a submodule leaves the last good list, and stops nothing', async () => {
  const team = await startTeam();
  await team.source.git('update-index', '--add', '--cacheinfo', `160000,${await team.tip()},vendor`);
  await team.source.git('commit', '-m', 'Add a submodule');
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'fetch', team.source.folder, 'main:vendored');

  team.editBusiness(({ projects }) => projects.app.protect.push('vendored'));

  const work = await team.approved({ a: 'a' });
  await team.restart();
  await team.land(work);
  expect((await team.human.show_status()).businessProblem).toContain('vendored has a submodule at vendor');
  expect((await team.human.list_projects()).projects).toMatchObject([{ protect: ['main'] }]);
  await expectLandedOnce(team, [work]);
  team.editBusiness(({ projects }) => projects.app.protect.pop());
  expect((await team.human.show_status()).businessProblem).toBeNull();
});

test('an edit in the middle of the checks of a landing counts, although the landing holds the lock', async () => {
  const git = stallingGit('*cat-file?commit*');
  const team = await startTeam();
  const key = join(team.root, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  team.editBusiness((business) => (business.signingKey = key));
  const [work, tip] = [await team.approved({ a: 'a' }), await team.tip()];
  git.stall();
  const { landing } = await team.land(work, false);
  await git.stalled();
  expect(existsSync(`${team.bare.folder}.lock`)).toBe(true);

  team.editBusiness(({ projects }) => (projects.app.peoplePaths = ['a']));
  await team.human.whoami();
  git.letGo();

  expect(await endsOf(team, [landing])).toEqual(['person-required']);
  expect(await team.tip()).toBe(tip);
});

test('a wait for the lock ends at its deadline, is shown, and does not do its work later', async () => {
  const team = await startTeam();
  const release = await holdLock(team);
  const headers = { authorization: `Bearer ${await team.tokenOf('human')}`, 'idempotency-key': 'once' };
  const pause = () => fetch(`${team.url}/v1/pause_branch`, { method: 'POST', headers, body: JSON.stringify(MAIN) });
  const reset = setLimits(DEADLINES, { repositoryLock: 0.1 });

  expect(await (await pause()).json()).toMatchObject({ error: { code: 'project-busy' } });

  reset();
  expect(await healthOf(team)).toEqual({ code: 200, status: 'degraded', unavailable: 0, busy: 1 });
  expect((await checksOf(team))['app: repository']).toMatch(/^failed: project-busy: .*Another program holds/);
  await release();
  await until(async () => expect(await healthOf(team)).toMatchObject({ status: 'ok' }));
  expect(recorded(team, "SELECT seq FROM events WHERE kind = 'branch.paused'")).toEqual([]);
  expect(await (await pause()).json()).toMatchObject({ paused: true });
});

test('a git that stalls past its deadline makes only its project busy', async () => {
  const git = stallingGit('*for-each-ref*');
  const team = await startTeam();
  const { branch } = await team.submit({ a: 'a' });
  const transfer = () => outcome(team.human.transfer_branch({ project: 'app', branch, to: 'tester' }));
  git.stall();
  const reset = setLimits(DEADLINES, { gitCommand: 0.2 });

  expect(await transfer()).toBe('project-busy');

  reset();
  team.editBusiness(({ instances }) => (instances.ada = { role: 'human' }));
  expect(await inbox(team.as('ada'))).not.toContain('out-of-service app');
  expect((await checksOf(team))['app: repository']).toMatch(/^failed: project-busy: .*deadline/);
  git.letGo();
  await until(async () => expect(await healthOf(team)).toMatchObject({ status: 'ok' }));
  expect(await transfer()).toBe('done');
});

test('the built-in instances land in one project while they wait for the lock of another, and the service can stop', async () => {
  setLimits(DEADLINES, { repositoryLock: NEVER });
  const team = await startTeam();
  const lib = await addLib(team);
  const works = [await team.submit({ a: 'a' }), await lib.submit()];
  for (const { candidate } of works) await team.reviewer.give_verdict({ candidate, verdict: 'approve' });
  const landedIn = async () =>
    (await team.human.read_trail({ kind: 'landing.landed' })).events.map(({ body }) => body.project);
  const release = await holdLock(team);

  team.editBusiness(({ instances }) => {
    for (const name of ['merge-gate', 'cto']) instances[name].builtin = true;
  });

  await until(async () => expect(await landedIn()).toEqual(['lib']));
  await team.stop();
  await release();
  await team.restart();
  await until(async () => expect(await landedIn()).toEqual(['lib', 'app']));
});

test('a start does not wait for ever for a git process of an earlier service, and does not go on beside it', async () => {
  const team = await startTeam();
  const writer = openSync(join(team.home.root, 'landgate.writers'), constants.O_WRONLY);
  await team.stop();
  const reset = setLimits(DEADLINES, { repositoryLock: 0.1 });

  await expect(team.restart()).rejects.toMatchObject({ code: 'home-in-use', next: expect.stringContaining('fuser') });

  reset();
  closeSync(writer);
  await team.restart();
  expect(await healthOf(team)).toMatchObject({ status: 'ok' });
});
