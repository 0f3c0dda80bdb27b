import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Shell } from '../support/cli.js';
import { startTeam, type Team } from '../support/team.js';
import { useGitea } from './gitea.js';
import { ATTRIBUTES, pointerTo } from './lfs-pointer.js';

const newRepository = useGitea();
const GATE = 'for file in *.bin; do grep -q "^content" "$file" || exit 1; done && git diff --exit-code';

/** A project whose one LFS file lies in Gitea's store, which is private. */
async function startWithLfs(name: string, gate: object = {}) {
  const { gitea, checkout, url } = await newRepository(name, ATTRIBUTES);
  await checkout.git('lfs', 'install', '--local');
  await checkout.commit({ 'first one.bin': 'content 1\n' });
  await checkout.git('push', '--quiet', 'origin', 'main');
  const lfsUrl = `${url}/info/lfs`;
  const team = await startTeam({
    gate: { steps: [{ name: 'test', run: GATE }], ...gate },
    project: { from: url, lfsUrl, credential: { token: gitea.owner.token } },
  });
  return { team, gitea, checkout, url, lfsUrl };
}

/** A user who acts as this instance, and whose git may know a credential for the forge. */
async function userOf(team: Team, instance: string, forgeRemote?: string) {
  const [config, store] = [join(team.root, 'gitconfig'), join(team.root, 'git-credentials')];
  writeFileSync(store, forgeRemote ? `${forgeRemote}\n` : '');
  writeFileSync(config, `[user]\nname = A\nemail = a@example.test\n[credential]\nhelper = store --file=${store}\n`);
  return new Shell({ cwd: team.root, env: process.env }).with({
    GIT_CONFIG_GLOBAL: config,
    LANDGATE_URL: team.url,
    LANDGATE_TOKEN: await team.tokenOf(instance),
    LANDGATE_WORKSPACES: join(team.root, 'workspaces'),
  });
}

test("workspaces and gates have the content of LFS files, from the forge's store", async () => {
  const { team, gitea } = await startWithLfs('content', { sandbox: 'bwrap', network: false, early: false });
  const stranger = await userOf(team, 'coder');
  expect(await stranger.refusal('workspace', 'open', 'app')).toMatchObject({ code: 'upstream-failed' });
  const bare = await stranger.with({ GIT_LFS_SKIP_SMUDGE: '1' }).landgate('workspace', 'open', 'app');
  expect(readFileSync(join(bare, 'first one.bin'), 'utf8')).toBe(pointerTo('content 1\n'));
  rmSync(bare, { recursive: true });

  const coder = await userOf(team, 'coder', gitea.owner.remote('owner/content'));
  const workspace = coder.in(await coder.landgate('workspace', 'open', 'app'));
  expect(readFileSync(join(workspace.cwd, 'first one.bin'), 'utf8')).toBe('content 1\n');
  workspace.write({ 'second.bin': 'content 2\n' });
  const work = await workspace.json('submit', '--no-verify', '-m', 'Add a second');

  const reviewer = await userOf(team, 'reviewer', gitea.owner.remote('owner/content'));
  const { path } = await reviewer.json('review', 'fetch', work.candidate);
  expect(readFileSync(join(path, 'second.bin'), 'utf8')).toBe('content 2\n');

  await team.land(await team.approve(work));
  expect(`${await team.fileAt('second.bin')}\n`).toBe(pointerTo('content 2\n'));
});

test("in an attached checkout, git's own push and submit both upload to the store", async () => {
  const { team, gitea, checkout } = await startWithLfs('attached');
  const person = (await userOf(team, 'human', gitea.owner.remote('owner/attached'))).in(checkout.folder);
  await checkout.git('remote', 'remove', 'origin');
  await person.landgate('attach', 'app', '--as', 'coder');
  await checkout.commit({ 'pushed.bin': 'content 2\n' });
  expect(await person.tryGit('push', 'landgate', 'HEAD:pushed')).toMatchObject({ status: 0 });
  const pushed = await team.coder.request_review({ project: 'app', branch: 'pushed' });
  await team.land(await team.approve({ ...pushed, branch: 'pushed' }));

  await checkout.commit({ 'submitted.bin': 'content 3\n' });
  await team.land(await team.approve(await person.json('submit')));
  expect(`${await team.fileAt('submitted.bin')}\n`).toBe(pointerTo('content 3\n'));
});

test('a plain clone is told where the files are', async () => {
  const { team, lfsUrl } = await startWithLfs('plain');
  const clone = await team.clone();
  await clone.git('lfs', 'install', '--local');
  expect((await clone.attempt('lfs', 'pull')).stderr).toContain(`git config lfs.url ${lfsUrl}`);
});

test('a file that was never uploaded blames the change, and a store that is shut does not', async () => {
  const { team, gitea } = await startWithLfs('faults');
  const missing = await team.approved({ 'lost.bin': pointerTo('content that nobody uploaded') });
  await expect(team.land(missing)).rejects.toMatchObject({
    code: 'gate-failed',
    fields: { logTail: expect.stringContaining('The Git LFS store lacks lost.bin') },
  });

  const work = await team.approved({ 'a.txt': 'a', '.lfsconfig': `[lfs]\nurl = ${team.url}\nfetchexclude = *\n` });
  rmSync(join(team.home.root, 'lfs'), { recursive: true, force: true });
  await team.human.set_forge({ project: 'app', credential: { token: 'expired-token' } });
  await expect(team.land(work)).rejects.toMatchObject({ code: 'gate-unavailable' });

  await team.human.set_forge({ project: 'app', credential: { token: gitea.owner.token } });
  await expect(team.land(work)).resolves.toMatchObject({ state: 'landed' });
});
