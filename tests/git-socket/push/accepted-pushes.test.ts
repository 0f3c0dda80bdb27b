import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Checkout, startTeam, type Team, YES_OR_NO } from '../../support/team.js';
import { expectRefused, latestEvent, rawObject, refsOf } from './refused-push.js';

async function cloneWith(team: Team, name: string, ...options: string[]) {
  await new Checkout(team.root).git('clone', '--quiet', ...options, await team.remote('coder'), name);
  return new Checkout(join(team.root, name));
}

async function granted(team: Team, by: string, action, target: string) {
  const { id } = await team.as(by).raise_decision({ ...YES_OR_NO, action, target });
  await team.human.resolve_decision({ decision: id, choice: 'yes' });
  return `--push-option=decision=${id.toLowerCase()}`;
}

test('the owner of a branch pushes, rewrites and deletes it, which frees its name', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  const first = await checkout.commit({ '.gitmodules': '[submodule "lib"]\n\tpath = lib\n\turl = ../lib\n' });

  const { stderr } = await checkout.attempt('push', 'origin', 'HEAD:refs/heads/work');

  expect(stderr).toContain('remote: landgate: To ask for a review, run: landgate submit');
  expect(await team.tip('work')).toBe(first);
  expect(await latestEvent(team, 'action.allowed')).toMatchObject({
    actor: 'coder',
    body: { action: 'git.push.working', target: 'app:work', from: null, to: first },
  });

  await checkout.git('commit', '--quiet', '--amend', '-m', 'Reworded');
  await checkout.git('push', '--force', 'origin', 'HEAD:work');
  expect(await team.tip('work')).toBe(await checkout.git('rev-parse', 'HEAD'));

  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'pack-refs', '--all');
  expect(await checkout.attempt('push', 'origin', ':work')).toMatchObject({
    ok: true,
    stderr: expect.not.stringContaining('landgate'),
  });
  expect(await refsOf(team)).not.toContain('refs/heads/work');
  await checkout.git('push', await team.remote('cto'), 'HEAD:refs/heads/work');
  await expectRefused(team, checkout, ['origin', ':work'], 'not-owner');
});

test('of two instances that push one new branch at once, one gets it', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  const rivals = await Promise.all(
    ['coder', 'cto'].map(async (name) => ({
      name,
      remote: await team.remote(name),
      commit: await checkout.git('commit-tree', 'HEAD^{tree}', '-p', 'HEAD', '-m', name),
    })),
  );

  const pushes = await Promise.all(
    rivals.map(({ remote, commit }) => checkout.attempt('push', '--force', remote, `${commit}:refs/heads/work`)),
  );

  const winners = rivals.filter((_, index) => pushes[index]?.ok);
  expect(winners.map(({ commit }) => commit)).toEqual([await team.tip('work')]);
  expect(pushes.find(({ ok }) => !ok)?.stderr).toContain(`not-owner: work belongs to ${winners[0]?.name}.`);
});

test('a person or a reassigned task transfers a branch', async () => {
  const team = await startTeam();
  const { task, branch } = await team.submit({ 'a.txt': 'a' });
  const checkout = await team.clone();
  const transfer = { project: 'app', branch, to: 'cto' };

  await expect(team.cto.transfer_branch(transfer)).rejects.toMatchObject({ code: 'people-only' });
  for (const [wrong, code] of [
    [{ branch: 'main' }, 'protected-branch'],
    [{ branch: 'none' }, 'not-found'],
    [{ to: 'nobody' }, 'not-found'],
  ] as const) {
    await expect(team.human.transfer_branch({ ...transfer, ...wrong })).rejects.toMatchObject({ code });
  }
  await team.human.transfer_branch(transfer);
  await checkout.commit({ 'b.txt': 'b' });
  await expectRefused(team, checkout, ['origin', branch], 'not-owner');
  await checkout.git('push', await team.remote('cto'), branch);

  await team.pm.task_reassign({ task, to: 'maintainer' });
  await checkout.commit({ 'c.txt': 'c' });
  await expectRefused(team, checkout, [await team.remote('cto'), branch], 'not-owner', 'cto');
  await checkout.git('push', await team.remote('maintainer'), branch);
  await team.as('maintainer').request_review({ project: 'app', branch });
  expect((await team.pm.show_task({ task })).authors.toSorted()).toEqual(['coder', 'cto', 'maintainer']);
});

test('a tag needs its grant, is never moved, and is never named like a branch', async () => {
  const team = await startTeam();
  const { branch } = await team.submit({ 'a.txt': 'a' });
  const checkout = await team.clone();
  const person = await team.remote('human');
  await checkout.git('tag', '-m', 'One', 'v1', 'origin/main');

  await expectRefused(team, checkout, ['origin', 'v1'], 'decision-required');
  await checkout.git('push', person, 'v1');
  expect(await team.bare.git('rev-parse', 'v1^{commit}')).toBe(await team.tip());

  await expectRefused(team, checkout, ['--force', person, 'HEAD:refs/tags/v1'], 'tag-immutable', 'human');
  await expectRefused(team, checkout, [person, ':refs/tags/v1'], 'tag-immutable', 'human');
  for (const ref of ['refs/tags/main', `refs/tags/${branch}`, 'refs/tags/origin/main', 'refs/heads/v1']) {
    await expectRefused(team, checkout, [person, `HEAD:${ref}`], 'reserved-ref', 'human');
  }
  await checkout.git(
    'push',
    await granted(team, 'coder', 'git.push.tag', 'app:v2'),
    'origin',
    'origin/main:refs/tags/v2',
  );
  expect(await refsOf(team)).toContain('refs/tags/v2');
});

test('-o decision= allows one push of one branch, and a refused push does not spend it', async () => {
  const team = await startTeam();
  const checkout = await team.clone('reviewer');
  await checkout.commit({ 'a.txt': 'a' });
  const option = await granted(team, 'reviewer', 'git.push.working', 'app:fix');
  const refuse = (code: string, ...args: string[]) =>
    expectRefused(team, checkout, [option, 'origin', ...args], code, 'reviewer');

  await refuse('decision-mismatch', 'HEAD:refs/heads/other');
  await refuse('decision-mismatch', 'HEAD:refs/heads/fix', 'HEAD:refs/heads/other');
  await refuse('protected-branch', 'HEAD:refs/heads/fix', 'HEAD:main');
  await expectRefused(
    team,
    checkout,
    [option, await team.remote('tester'), 'HEAD:refs/heads/fix'],
    'decision-mismatch',
    'tester',
  );

  await checkout.git('push', option, 'origin', 'HEAD:refs/heads/fix');
  await checkout.commit({ 'b.txt': 'b' });
  await refuse('decision-consumed', 'HEAD:fix');

  const onMain = await granted(team, 'reviewer', 'git.push.working', 'app:main');
  await expectRefused(team, checkout, [onMain, 'origin', 'HEAD:main'], 'protected-branch', 'reviewer');
});

test('-o submit opens a task or adds a round, and a submit that cannot work refuses the push', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  const push = async (...args: string[]) => (await checkout.attempt('push', '-o', 'submit', 'origin', ...args)).stderr;
  await checkout.commit({ 'a.txt': 'a' });

  for (const [code, ...args] of [
    ['invalid-request', '-o', 'submit', 'HEAD:refs/heads/second'],
    ['invalid-request', '-o', 'title=No submit'],
    ['invalid-request', '-o', 'sumbit'],
    ['invalid-request', '-o', 'decision=yes'],
    ['not-found', '-o', 'submit', '-o', 'task=T-9'],
    ['not-protected', '-o', 'submit', '-o', 'into=develop'],
  ]) {
    await expectRefused(team, checkout, ['origin', 'HEAD:refs/heads/work', ...args], code!);
  }

  const title = `a=b "$(echo no)" \`x\` \\n %s 'é'`;
  expect(await push('-o', `title=${title}`, 'HEAD:refs/heads/work')).toContain('remote: landgate: submitted T-1/1');
  expect(await team.coder.show_task({ task: 'T-1' })).toMatchObject({ title, branch: 'work' });
  const commit = await checkout.commit({ 'b.txt': 'b' });
  expect(await push('HEAD:work')).toContain('remote: landgate: submitted T-1/2');
  expect(await team.bare.git('rev-parse', 'refs/candidates/T-1/2')).toBe(commit);

  expect(await push('HEAD:refs/heads/copy')).toMatch(
    /taken, but nothing was submitted.*\nremote: landgate: already-submitted: /,
  );
  expect(await team.tip('copy')).toBe(commit);
});

test('shallow and partial clones push, as do commits that an old tool wrote', async () => {
  const team = await startTeam();
  await team.land(await team.approved({ 'a.txt': 'a' }));

  for (const [name, option, proof] of [
    ['shallow', '--depth=1', ['rev-list', '--count', 'origin/main']],
    ['partial', '--filter=blob:none', ['config', '--type=bool-or-int', 'core.repositoryFormatVersion']],
  ] as const) {
    const checkout = await cloneWith(team, name, option);
    expect(await checkout.git(...proof)).toBe('1');
    const commit = await checkout.commit({ 'a.txt': name });
    await checkout.git('push', 'origin', `HEAD:refs/heads/${name}`);
    expect(await team.tip(name)).toBe(commit);
  }

  const checkout = await team.clone();
  const [tree, parent] = (await checkout.git('rev-parse', 'HEAD^{tree}', 'HEAD')).split('\n');
  const who = 'Old Tool<old@example.test> 1000000000 +05300';
  const old = await rawObject(
    checkout,
    'commit',
    `tree ${tree}\nparent ${parent}\nauthor ${who}\ncommitter ${who}\n\nOld\n`,
  );
  await checkout.git('push', 'origin', `${old}:refs/heads/old`);
  expect(await team.tip('old')).toBe(old);
});

test('fetches speak protocol 2 and protocol 0, and reach candidates', async () => {
  const team = await startTeam();
  const { ref, commit } = await team.submit({ 'a.txt': 'a' });

  for (const version of [2, 0]) {
    const reader = new Checkout(join(team.root, `reader-${version}`));
    await team.source.git('init', '--quiet', reader.folder);
    const traced = `!GIT_TRACE_PACKET=1 git -c protocol.version=${version} fetch`;
    const { ok, stderr } = await reader.attempt(
      '-c',
      `alias.traced=${traced}`,
      'traced',
      await team.remote('reviewer'),
      ref,
    );

    expect(ok, stderr).toBe(true);
    expect(stderr.includes('< version 2')).toBe(version === 2);
    expect(await reader.git('rev-parse', 'FETCH_HEAD')).toBe(commit);
  }
});

test('900 branches go in one push, and a fetch of them all is a compressed request', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  const stream = Array.from(
    { length: 900 },
    (_, index) =>
      `commit refs/heads/many/${index}\ncommitter A <a@example.test> ${index + 1} +0000\ndata 0\nfrom refs/heads/main\n`,
  );
  checkout.write({ '.git/stream': stream.join('\n') });
  await checkout.git('-c', 'alias.load=!git fast-import --quiet <.git/stream', 'load');

  await checkout.git('push', '--quiet', 'origin', 'refs/heads/many/*:refs/heads/many/*');

  const copy = await cloneWith(team, 'copy', '--bare');
  const branches = await copy.git('for-each-ref', 'refs/heads/many');
  expect(branches.split('\n')).toHaveLength(900);
  expect(branches).toBe(await checkout.git('for-each-ref', 'refs/heads/many'));
});

test('a push of 200 MB is taken', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  const bytes = 200_000_000;
  // Zeros that are stored and sent uncompressed fill the wire and cost little to pack.
  await checkout.git('config', 'core.compression', '0');
  await checkout.git('config', 'core.bigFileThreshold', '1m');
  writeFileSync(join(checkout.folder, 'big'), Buffer.alloc(bytes));
  await checkout.git('add', 'big');
  await checkout.git('update-index', '--assume-unchanged', 'big');
  await checkout.git('commit', '--quiet', '-m', 'Add a big file');

  const { ok, stderr } = await checkout.attempt('push', '--progress', 'origin', 'HEAD:refs/heads/big');

  expect(ok, stderr).toBe(true);
  expect(stderr).toMatch(/Writing objects: 100% \(3\/3\), 190\.\d+ MiB/);
  expect(await team.bare.git('cat-file', '-s', 'refs/heads/big:big')).toBe(String(bytes));
});
