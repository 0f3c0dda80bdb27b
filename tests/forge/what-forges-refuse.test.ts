import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { LIMITS } from '../../src/protocol/limits.js';
import { forgePlaceOf, largestFileMiB } from '../../src/protocol/forge-place.js';
import { startStaged } from '../runners/outside-rig.js';
import { setLimits } from '../support/limits.js';
import { startMirrored } from './upstream.js';

beforeEach(() => void setLimits(LIMITS, { pushBytes: 2 ** 20 }));

test('a file that the mirror would never take is refused at submit, also if a later commit deletes it', async () => {
  const { team, upstream } = await startMirrored();
  const checkout = await team.clone();
  const submit = async (branch: string, bytes: number) => {
    await checkout.git('checkout', '--quiet', '-B', branch, 'origin/main');
    const commit = await checkout.commit({ 'data/big one.bin': Buffer.alloc(bytes) });
    await checkout.commit({ 'data/big one.bin': null, [branch]: branch });
    await checkout.git('push', '--quiet', 'origin', branch);
    return team.coder
      .request_review({ project: 'app', branch })
      .catch((error) => ({ ...error.toJSON(), added: commit }));
  };

  const refusal = await submit('huge', 101 * 2 ** 20);
  expect(refusal).toMatchObject({ code: 'limit-exceeded', path: 'data/big one.bin', commit: refusal.added });
  expect(refusal.message).toContain('no file over 100 MiB');
  await team.human.set_forge({ project: 'app', mirror: { url: upstream.folder, maxFileMiB: 1 } });
  expect(await submit('over', 2 ** 20 + 1)).toMatchObject({ code: 'limit-exceeded' });
  expect(await submit('exact', 2 ** 20)).toMatchObject({ candidate: 'T-1/1' });
});

test('a fetch from upstream is held to the size of a push, and leaves nothing behind', async () => {
  const { team, pushUpstream, submitUpstream } = await startMirrored();
  const commit = await pushUpstream({ 'big.bin': randomBytes(2 ** 21) }, 'refs/pull/1/head');
  await expect(submitUpstream('refs/pull/1/head')).rejects.toMatchObject({ code: 'limit-exceeded' });
  expect((await team.bare.attempt('cat-file', '-e', commit)).ok).toBe(false);
  expect(readdirSync(join(team.bare.folder, 'objects')).filter((name) => name.startsWith('tmp_'))).toEqual([]);
});

test('each new tag goes up in a push of its own', async () => {
  const { team, upstream, sync } = await startMirrored();
  const log = join(team.root, 'pushes');
  writeFileSync(join(upstream.folder, 'hooks', 'post-receive'), `#!/bin/sh\nwc -l >>'${log}'\n`, { mode: 0o755 });
  await team.bare.script('for n in 1 2 3 4 5; do git -c core.hooksPath=/dev/null tag imported-$n main; done');
  await (await team.clone('human')).script(
    'for n in 1 2 3 4; do git tag v$n origin/main; done; git push --quiet origin v1 v2 v3 v4',
  );
  await sync();
  expect(readFileSync(log, 'utf8').split(/\s+/).filter(Boolean)).toEqual(['5', '1', '1', '1', '1']);
});

test.each(['squash', 'merge'])('under %s, no commit that is staged tells the CI to skip it', async (strategy) => {
  const { team, upstream, stagedCommit } = await startStaged();
  await team.human.set_project({ project: 'app', settings: { strategy } });
  const checkout = await team.clone();
  await checkout.commit({ 'a.txt': 'a' }, 'Save my work [Skip CI]');
  await checkout.git('push', '--quiet', 'origin', 'HEAD:refs/heads/work');
  const landing = team.land(
    await team.approve((await team.coder.request_review({ project: 'app', branch: 'work', title: 'Add a' })) as never),
  );

  const commit = await stagedCommit('G-1');
  expect(await upstream.git('log', '--format=%B', `main..${commit}`)).toBe('Gate run G-1');
  await team.as('runner').report_gate({ run: 'G-1', commit, state: 'green' });
  const landed = await landing;
  expect(await team.bare.git('rev-parse', `${landed.commit}^{tree}`)).toBe(
    await upstream.git('rev-parse', `${commit}^{tree}`),
  );
});

test.each([
  ['github', 'https://github.com/acme/app.git', 'https://api.github.com', 'github.com', 100],
  ['github', 'https://acme.ghe.com/acme/app/', 'https://api.acme.ghe.com', 'acme.ghe.com', 100],
  [
    'github',
    'https://Git.example.com:8443/acme/app',
    'https://Git.example.com:8443/api/v3',
    'git.example.com:8443',
    100,
  ],
  ['forgejo', 'https://example.com/code/acme/app.git', 'https://example.com/code/api/v1', 'example.com', undefined],
] as const)('the API of %s at %s is %s', (kind, url, api, host, limit) => {
  const settings = { mirror: { url }, forge: { kind } };
  expect(forgePlaceOf(settings)).toMatchObject({ api, host, owner: 'acme', repo: 'app' });
  expect(largestFileMiB(settings)).toBe(limit);
});

test('settings that name no repository, or one account twice, are refused with their cause', async () => {
  const { team } = await startMirrored({ instances: { lead: 'human' } });
  const setForge = (forge: object) => team.human.set_forge({ project: 'app', forge });
  await expect(setForge({ bots: ['renovate'] })).rejects.toThrow('no forge yet');
  await expect(setForge({ kind: 'gitea' })).rejects.toThrow("forge.url: expected the repository's web address");
  const gate = { steps: [{ name: 'ci', run: 'true' }], runner: { kind: 'staging', checks: ['test'] } };
  await expect(team.human.set_project({ project: 'app', settings: { gate } })).rejects.toThrow(
    'need the setting forge',
  );

  const setAccount = (instance: string, account: string) => team.human.set_instance({ instance, accounts: [account] });
  await expect(setAccount('lead', 'lead')).rejects.toThrow('expected LOGIN@HOST');
  await expect(setAccount('coder', 'bot@example.com')).rejects.toThrow('only of a person');
  await setAccount('lead', 'Lead@Example.com');
  await expect(setAccount('human', 'lead@example.com')).rejects.toThrow('is an account of');
  expect(await team.human.remove_person({ instance: 'lead' })).toMatchObject({ agents: [] });
});
