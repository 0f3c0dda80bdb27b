import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { submitWork } from '../../../src/client/submit-work.js';
import { syncWork } from '../../../src/client/sync-work.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { startTeam, type Team } from '../../support/team.js';
import { enqueueTogether, endsOf, until } from '../queue/steered-gate.js';

/** Listing the projects makes the service look after each one. */
async function branchesLeft({ human, bare }: Team) {
  await human.list_projects();
  return (await bare.git('for-each-ref', '--format=%(refname:short)', 'refs/heads')).split('\n');
}

test('a landed branch goes and its name is free, unless it has moved, is in use, is kept or is protected', async () => {
  const team = await startTeam({ project: { keepBranches: ['kept/*'], protect: ['main', 'release/*'] } });
  await team.human.create_branch({ project: 'app', branch: 'release/1', commit: 'main' });
  const works = [];
  for (const branch of ['done', 'moved', 'shared', 'kept/one', 'promoted'])
    works.push(await team.approved({ [branch]: branch }, { branch }));
  const checkout = await team.clone();
  await checkout.git('checkout', '--quiet', 'moved');
  await checkout.commit({ more: 'more' });
  await checkout.git('push', '--quiet', 'origin', 'moved');
  await team.coder.request_review({ project: 'app', branch: 'shared', into: 'release/1' });
  await team.human.set_project({ project: 'app', settings: { protect: ['main', 'release/*', 'promoted'] } });

  expect(await endsOf(team, await enqueueTogether(team, works))).toEqual(works.map(() => 'landed'));

  expect(await branchesLeft(team)).toEqual(['kept/one', 'main', 'moved', 'promoted', 'release/1', 'shared']);
  const { events } = await team.human.read_trail({ kind: 'branch.pruned' });
  expect(events).toMatchObject([{ subject: 'app:done', body: { commit: works[0]?.commit } }]);
  await checkout.git('push', '--quiet', await team.remote('cto'), 'done');
  expect(await branchesLeft(team)).toContain('done');
  await team.restart();
  expect(await branchesLeft(team)).toContain('done');
  await verifyHome(team.home.root);
});

test('an agent goes on with a pruned branch, and what was stacked on it lands', async () => {
  const team = await startTeam({ project: { strategy: 'squash', keepBranches: [] } });
  const base = await team.approved({ a: 'a' }, { branch: 'base' });
  const top = await team.approved({ b: 'b' }, { branch: 'top', from: 'base' });
  await team.land(base);
  expect(await branchesLeft(team)).toEqual(['main', 'top']);
  expect((await team.land(top)).state).toBe('landed');
  expect(await branchesLeft(team)).toEqual(['main']);

  const checkout = await team.clone();
  const options = { connection: { url: team.url, token: await team.tokenOf('coder') }, project: 'app' };
  await checkout.commit({ c: 'c' });
  await syncWork(team.coder.call, checkout.folder, options);
  const first = await submitWork(team.coder.call, checkout.folder, { ...options, branch: 'top' });
  await checkout.git('commit', '--quiet', '--amend', '-m', 'In other words');
  const second = await submitWork(team.coder.call, checkout.folder, { ...options, branch: 'top' });

  expect([first.candidate, second.candidate]).toEqual(['T-3/1', 'T-3/2']);
  expect((await team.land(await team.approve(second))).state).toBe('landed');
});

test('a branch that git cannot delete stops no landing, keeps its owner, and holds up no later pruning', async () => {
  const team = await startTeam({ project: { keepBranches: [] } });
  const [work, next] = [await team.approved({ a: 'a' }, { branch: 'locked' }), await team.approved({ b: 'b' })];
  const lock = join(team.bare.folder, 'refs/heads/locked.lock');
  writeFileSync(lock, '');
  await team.land(work);
  for (let round = 0; round < 3; round++) expect(await branchesLeft(team)).toContain('locked');

  await team.land(next);
  expect(await branchesLeft(team)).toEqual(['locked', 'main']);
  expect((await (await team.clone()).attempt('push', await team.remote('cto'), 'main:locked', '-f')).stderr).toContain(
    'not-owner',
  );
});

test('a pruned branch can still be submitted to a second protected branch, until its name is pushed', async () => {
  const team = await startTeam({ project: { protect: ['main', 'release'], keepBranches: [] } });
  await team.human.create_branch({ project: 'app', branch: 'release', commit: 'main' });
  const work = await team.approved({ a: 'a' }, { branch: 'fix', into: 'release' });
  await team.land(work);
  expect(await branchesLeft(team)).toEqual(['main', 'release']);
  const submit = () => team.coder.request_review({ project: 'app', branch: 'fix', into: 'main' });

  expect(await submit()).toMatchObject({ commit: work.commit, into: 'main' });

  await (await team.clone()).script('git push --quiet origin fix && git push --quiet origin :fix');
  await expect(submit()).rejects.toMatchObject({ code: 'not-found' });
});

test('a push that has been shown the branch is not undone by its landing', async () => {
  const team = await startTeam({ project: { keepBranches: [] } });
  const work = await team.approved({ a: 'a' }, { branch: 'busy' });
  const checkout = await team.clone();
  const commit = await checkout.commit({ b: 'b' });
  const [shown, go] = [join(team.root, 'shown'), join(team.root, 'go')];
  const hook = `#!/bin/sh\ntouch '${shown}'; until [ -e '${go}' ]; do sleep 0.05; done\n`;
  writeFileSync(join(checkout.folder, '.git/hooks/pre-push'), hook, { mode: 0o755 });
  const pushed = checkout.attempt('push', '--force-with-lease', 'origin', 'busy');
  await until(() => expect(existsSync(shown)).toBe(true));

  await team.land(work);
  await team.human.list_projects();
  writeFileSync(go, '');

  expect(await pushed).toMatchObject({ ok: true });
  expect(await team.tip('busy')).toBe(commit);
});
