import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { verifyClone } from '../../src/git/verify-clone.js';
import { showSigning, startSigning, stopSigning } from '../../src/upkeep/verify/signing-key.js';
import { verifyHome } from '../../src/upkeep/verify/verify-home.js';
import { newUser } from '../support/cli.js';
import { startTeam } from '../support/team.js';
import { commitByHand, copyOfHome, editRecord } from './record-editing.js';

const main = { project: 'app', branch: 'main' };

function newKey(file: string, passphrase = '') {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', file]);
  return file;
}

test('any clone can be checked with the public key alone', async () => {
  const user = newUser();
  onTestFinished(() => user.remove());
  const team = await startTeam({
    // The gate fails if the candidate's code could get at a signed commit.
    gate: { steps: [{ name: 'test', run: '! git cat-file commit HEAD | grep ^gpgsig && git log -1' }], batch: 4 },
    project: { protect: ['main', 'release/*'] },
  });
  const key = join(user.root, 'landgate.pub');
  const publicKey = await user.shell.landgate('signing', 'on', '--home', team.home.root);
  writeFileSync(key, `\uFEFF${publicKey}\r\n`);

  const batch = [
    await team.approved({ a: 'a' }, { title: 'Pay $& in € \n\nparent x' }),
    await team.approved({ b: 'b' }),
  ];
  await team.human.pause_branch(main);
  const queued = [];
  for (const work of batch) queued.push(await team.land(work, false));
  await team.human.resume_branch(main);
  const ends = await Promise.all(queued.map(({ landing }) => team.human.show_landing({ landing, wait: true })));
  const byHand = await commitByHand(team.bare, 'By hand');
  await team.human.reconcile({ ...main, choice: 'accept', reason: 'An outage' });
  team.editBusiness((business) => Object.assign(business.projects.app, { strategy: 'squash' }));
  const { commit: tip } = await team.land(await team.approved({ c: 'c' }));
  await team.human.create_branch({ project: 'app', branch: 'release/1', commit: 'main' });
  const { commit: release } = await team.land(await team.approved({ d: 'd' }, { into: 'release/1' }));
  const clone = await team.clone('reviewer');
  await team.stop();
  await verifyHome(team.home.root);
  await team.bare.git('fsck', '--strict');

  const start = await clone.git('rev-list', '--max-parents=0', 'main');
  const question = { folder: clone.folder, keys: [key] };
  const verified = await user.shell.in(clone.folder).json('verify', '--clone', '--key', key);
  expect(verified).toMatchObject({ tip, landings: 3, unsigned: [{ last: start }, { first: byHand, commits: 1 }] });
  expect(await verifyClone({ ...question, branch: 'release/1' })).toMatchObject({ tip: release, landings: 4 });
  expect(await verifyClone({ ...question, folder: team.bare.folder, since: byHand })).toMatchObject({ landings: 1 });
  expect(await clone.git('log', '-1', '--format=%an', 'main')).toBe('Author');
  writeFileSync(join(user.root, 'allowed'), `landgate ${publicKey}\n`);
  await clone.git('-c', `gpg.ssh.allowedSignersFile=${join(user.root, 'allowed')}`, 'verify-commit', 'main');

  const other = newKey(join(user.root, 'other'));
  const signAsOther = ['-c', 'gpg.format=ssh', '-c', `user.signingKey=${other}`];
  const message = await clone.git('log', '-1', '--format=%B');
  const edited = join(user.root, 'edited');
  writeFileSync(edited, `${(await clone.git('cat-file', 'commit', 'main')).replace('D-3', 'D-9')}\n`);
  // A clone's own settings must not decide whose signature counts.
  writeFileSync(join(user.root, 'allowed'), `landgate ${readFileSync(`${other}.pub`, 'utf8')}`);
  await clone.git('config', 'gpg.ssh.allowedSignersFile', join(user.root, 'allowed'));
  const onTop = ['commit-tree', 'main^{tree}', '-p', 'main', '-m', message];
  const forgeries: [string, RegExp][] = [
    [await clone.git(...onTop), /is not a landing that this key signed/],
    [await clone.git(...signAsOther, ...onTop, '-S'), /is not a landing that this key signed/],
    [await clone.git('hash-object', '-w', '-t', 'commit', edited), new RegExp(`^${byHand} is on main`)],
    [`${release}`, /signed as a landing on app:release\/1/],
  ];
  for (const [commit, problem] of forgeries) {
    await clone.git('update-ref', 'refs/heads/main', commit);
    await expect(verifyClone(question)).rejects.toThrow(problem);
  }
  await clone.git('update-ref', 'refs/heads/main', `${ends[1]?.commit}`);
  await expect(verifyClone({ ...question, since: `${tip}` })).rejects.toThrow(/moved back or rewritten/);
  await expect(verifyClone({ ...question, keys: [`${other}.pub`] })).rejects.toThrow(/^No commit of main/);
  await expect(verifyClone({ ...question, keys: [`${other}.pub`, key] })).resolves.toMatchObject({ landings: 2 });
  await expect(verifyClone({ ...question, keys: [other] })).rejects.toThrow(/holds no SSH public key/);
  await expect(verifyClone({ ...question, folder: user.root })).rejects.toThrow(/not the top folder/);
  await expect(verifyClone({ ...question, branch: 'trunk' })).rejects.toThrow(/has no branch trunk/);

  // The commits carry the trail's head, so a trail that was hashed anew no longer fits them.
  const { folder } = copyOfHome(team.home.root);
  editRecord(folder, "UPDATE events SET actor = 'pm' WHERE seq = 2", { forge: true });
  await expect(verifyHome(folder)).rejects.toThrow(/^The signed landing .* rewritten/);
});

test('a landing of a laxer project with the same history and key does not pass for one of this project', async () => {
  const team = await startTeam();
  const started = await startSigning(team.home);
  const keys = [`${started.signing && started.key}.pub`];
  const { commit: since } = await team.land(await team.approved({ a: 'a' }));
  await team.human.add_project({ name: 'play', from: team.bare.folder, gate: { steps: [], sandbox: 'none' } });
  const clone = await team.clone();
  await clone.commit({ b: 'b' });
  await clone.git('push', '--quiet', await team.remote('coder', 'play'), 'HEAD:toy');
  const work = await team.coder.request_review({ project: 'play', branch: 'toy' });
  await team.land(await team.approve({ ...work, branch: 'toy' }));
  const question = { folder: join(team.home.repos, 'play.git'), keys };

  await expect(verifyClone(question)).rejects.toThrow(/main of app, but was signed as a landing on play:main/);
  await expect(verifyClone({ ...question, since: `${since}`, project: 'app' })).rejects.toThrow(/on play:main/);
  await expect(verifyClone({ ...question, project: 'play' })).resolves.toMatchObject({ project: 'play', landings: 2 });
});

test('nothing lands unsigned while a key is set', async () => {
  const team = await startTeam();
  await expect(startSigning(team.home, newKey(join(team.root, 'locked'), 'a passphrase'))).rejects.toMatchObject({
    code: 'signing-failed',
    message: expect.stringContaining('passphrase'),
  });
  expect(await showSigning(team.home)).toEqual({ signing: false });

  const key = newKey(join(team.root, 'key'));
  await startSigning(team.home, key);
  const [work, tip] = [await team.approved({ a: 'a' }), await team.tip()];
  renameSync(key, `${key}.away`);
  await expect(team.land(work)).rejects.toMatchObject({ code: 'signing-failed' });
  expect(await team.tip()).toBe(tip);

  stopSigning(team.home);
  await team.land(work);
  expect(await team.bare.git('cat-file', 'commit', 'main')).not.toMatch(/gpgsig|Landgate-Trail/);
});
