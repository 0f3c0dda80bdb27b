import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Checkout, startTeam } from '../../support/team.js';
import {
  commitGitlink,
  commitWithDotGit,
  expectRefused,
  latestEvent,
  manyBranches,
  rawObject,
  refsOf,
} from './refused-push.js';

test('a protected branch, or a name that could pass for one, takes no push', async () => {
  const team = await startTeam({ project: { protect: ['main', 'release/*'] } });
  const { candidate } = await team.submit({ 'a.txt': 'a' });
  const checkout = await team.clone();
  const unrelated = await checkout.git('commit-tree', 'HEAD^{tree}', '-m', 'Unrelated');
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'symbolic-ref', 'refs/heads/alias', 'refs/heads/main');
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'symbolic-ref', 'refs/heads/dangling', 'refs/heads/release/8');

  for (const [code, ...args] of [
    ['protected-branch', 'HEAD:main'],
    ['protected-branch', '--force', `${unrelated}:main`],
    ['protected-branch', ':main'],
    ['protected-branch', 'HEAD:refs/heads/release/9'],
    ['protected-branch', 'HEAD:refs/heads/allowed', 'HEAD:main'],
    ['protected-branch', '--atomic', 'HEAD:refs/heads/allowed', 'HEAD:main'],
    ['reserved-ref', 'HEAD:refs/heads/allowed', 'HEAD:refs/heads/dangling'],
    ['reserved-ref', 'HEAD:refs/heads/alias'],
    ['reserved-ref', ':refs/heads/alias'],
    ['reserved-ref', 'HEAD:refs/heads/refs/heads/main'],
    ['reserved-ref', 'HEAD:refs/heads/main/x'],
    ['reserved-ref', 'HEAD:refs/heads/MAIN'],
    ['reserved-ref', ':refs/heads/MAIN'],
    ['reserved-ref', 'HEAD:refs/heads/HEAD'],
    ['reserved-ref', 'HEAD:refs/heads/allowed', `HEAD:refs/heads/${'é'.repeat(200)}`],
    ['reserved-ref', 'HEAD:refs/candidates/T-9/1'],
    ['reserved-ref', '--force', `${unrelated}:refs/candidates/${candidate}`],
    ['reserved-ref', `:refs/candidates/${candidate}`],
    ['reserved-ref', `HEAD:refs/replace/${await team.tip()}`],
    ['reserved-ref', 'HEAD:refs/notes/commits'],
  ]) {
    await expectRefused(team, checkout, ['origin', ...args], code!);
  }
  await expectRefused(team, checkout, [await team.remote('human'), 'HEAD:main'], 'protected-branch', 'human');
  // The refused pushes claimed no name.
  await checkout.git('push', await team.remote('cto'), 'HEAD:refs/heads/allowed');
});

test('a name that turns into a symbolic ref once the push is admitted writes nothing', async () => {
  const team = await startTeam({ project: { protect: ['main', 'release/*'] } });
  const checkout = await team.clone();
  const refs = await refsOf(team);

  for (const [target, code] of [
    ['refs/heads/release/8', 'protected-branch'],
    ['refs/heads/other', 'reserved-ref'],
  ]) {
    // Git runs the update hook after pre-receive, and before it writes the ref.
    writeFileSync(join(team.bare.folder, 'hooks/update'), `#!/bin/sh\necho 'ref: ${target}' >"$1"\n`, { mode: 0o700 });

    expect((await checkout.attempt('push', 'origin', `HEAD:refs/heads/${code}`)).ok).toBe(false);

    expect(await refsOf(team)).toBe(refs);
    expect((await latestEvent(team, 'action.refused'))?.body).toMatchObject({ code });
  }
});

test('a push that brings a gitlink is refused with its commit and path, and none of it is kept', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  const refuse = async (commit: string) => {
    const said = await expectRefused(team, checkout, ['origin', 'HEAD:refs/heads/work'], 'submodule-refused');
    expect(said).toContain(`Commit ${commit} has a submodule at vendor/lib.`);
    expect((await team.bare.attempt('cat-file', '-e', commit)).ok).toBe(false);
  };

  const added = await commitGitlink(checkout);
  await refuse(added);

  await checkout.git('tag', '-m', 'Tag', 'v1');
  await expectRefused(team, checkout, [await team.remote('human'), 'v1'], 'submodule-refused', 'human');

  await checkout.git('rm', '--quiet', '--cached', 'vendor/lib');
  await checkout.git('commit', '--quiet', '-m', 'Remove it again');
  await refuse(added);

  const side = await checkout.git('commit-tree', 'origin/main^{tree}', '-p', 'origin/main', '-m', 'Side');
  const merge = await checkout.git('commit-tree', `${added}^{tree}`, '-p', 'origin/main', '-p', side, '-m', 'Merge');
  await checkout.git('reset', '--quiet', merge);
  await refuse(merge);

  const root = await checkout.git('commit-tree', `${added}^{tree}`, '-m', 'Root');
  await checkout.git('reset', '--quiet', root);
  await refuse(root);
});

test('a push of objects that a branch must not hold is refused', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  await checkout.commit({ 'a.txt': 'a' });
  await checkout.git('tag', '-m', 'Tag', 'v1');

  for (const object of [
    await rawObject(checkout, 'blob', 'text'),
    'HEAD^{tree}',
    await checkout.git('rev-parse', 'v1'),
  ]) {
    await expectRefused(
      team,
      checkout,
      ['origin', 'HEAD:refs/heads/allowed', `${object}:refs/heads/odd`],
      'invalid-object',
    );
  }

  const dotGit = await commitWithDotGit(checkout);
  expect(await expectRefused(team, checkout, ['origin', `${dotGit}:refs/heads/work`], 'invalid-object')).toContain(
    'hasDotgit',
  );
  // Git's report on this many refs is far longer than the line that holds the cause.
  await expectRefused(team, checkout, ['origin', ...manyBranches(900, dotGit)], 'invalid-object');
});

test('a shallow clone whose base the server lacks is told to fetch its history', async () => {
  const team = await startTeam();
  await team.source.commit({ 'a.txt': 'a' });
  await team.source.commit({ 'b.txt': 'b' });
  await team.source.git('clone', '--quiet', '--depth=1', `file://${team.source.folder}`, join(team.root, 'shallow'));
  const shallow = new Checkout(join(team.root, 'shallow'));

  const said = await expectRefused(
    team,
    shallow,
    [await team.remote('coder'), 'HEAD:refs/heads/work'],
    'invalid-object',
  );

  expect(said).toContain('git fetch --unshallow');
});

test('a push needs a live token, the grant and the branch', async () => {
  const team = await startTeam();
  const { branch } = await team.submit({ 'a.txt': 'a' });
  const checkout = await team.clone();
  await checkout.commit({ 'b.txt': 'b' });
  const refuse = async (by: string, refspec: string, code: string) =>
    expectRefused(team, checkout, [await team.remote(by), refspec], code, by);

  expect(await refuse('cto', branch, 'not-owner')).toContain(`landgate branch transfer app ${branch} cto`);
  await refuse('cto', `:${branch}`, 'not-owner');
  await refuse('human', branch, 'not-owner');
  for (const role of ['reviewer', 'merge-gate']) {
    expect(await refuse(role, 'HEAD:refs/heads/mine', 'decision-required')).toContain(
      'landgate decision raise git.push.working app:mine (then push with -o decision=ID)',
    );
  }

  const { id, token } = await team.human.create_token({ instance: 'coder' });
  await team.human.revoke_token({ id });
  const remote = `${team.url.replace('//', `//coder:${token}@`)}/git/app.git`;
  await expectRefused(team, checkout, [remote, branch], 'invalid-token');
  expect((await checkout.attempt('ls-remote', remote)).stderr).toContain('remote: landgate: invalid-token: ');
  expect((await checkout.attempt('ls-remote', `${team.url}/git/app.git`)).ok).toBe(false);
  await expectRefused(team, checkout, [await team.remote('coder', 'nothing'), branch], 'not-found');
});

test('a write that does not come through the service is refused, and the hook names the remote', async () => {
  const team = await startTeam();
  const { commit, branch } = await team.submit({ 'a.txt': 'a' });
  const checkout = await team.clone();
  const gitDir = team.bare.folder;
  const refs = await refsOf(team);
  // A user's global core.hooksPath would switch off hooks that the repository did not name for itself.
  checkout.write({ '.git/global': '[core]\n\thooksPath = /dev/null\n' });
  const withGlobal = `--receive-pack=GIT_CONFIG_GLOBAL='${join(checkout.folder, '.git/global')}' git receive-pack`;

  for (const [where, ref, ...args] of [
    [checkout, 'refs/heads/main', 'push', gitDir, 'HEAD:main'],
    [checkout, 'refs/heads/other', 'push', `file://${gitDir}`, 'HEAD:refs/heads/other'],
    [checkout, 'refs/heads/main', 'push', withGlobal, gitDir, 'HEAD:main'],
    [checkout, 'refs/heads/main', '--git-dir', gitDir, 'update-ref', 'refs/heads/main', commit],
    [team.bare, 'refs/heads/main', 'branch', '--force', 'main', commit],
    [team.bare, `refs/heads/${branch}`, 'update-ref', '-d', `refs/heads/${branch}`],
    [team.bare, 'refs/heads/main', 'fetch', checkout.folder, '+HEAD:refs/heads/main'],
  ] as [Checkout, string, ...string[]][]) {
    const earlier = await latestEvent(team, 'action.refused');

    const { ok, stderr } = await where.attempt(...args);

    expect(ok, args.join(' ')).toBe(false);
    expect(stderr).toContain('landgate: direct-push: ');
    expect(stderr).toContain(`Push to ${team.url}/git/app.git`);
    expect(await refsOf(team)).toBe(refs);
    await team.human.list_projects();
    const event = await latestEvent(team, 'action.refused');
    expect(event?.body, args.join(' ')).toMatchObject({ code: 'direct-push', refs: [ref] });
    expect(event?.seq).toBeGreaterThan(earlier?.seq ?? 0);
  }
  expect(existsSync(join(checkout.folder, 'landgate-refused'))).toBe(false);

  await team.bare.git('gc', '--quiet');
  expect(await refsOf(team)).toBe(refs);
});
