import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { expectRefused } from '../git-socket/push/refused-push.js';
import { scratchFolder, startTeam } from '../support/team.js';

test('a home whose path has spaces, a colon and quotes, and is too long for a socket, works like any other', async () => {
  const folder = join(scratchFolder(), `Zoë's "work": $HOME 100% ${'long '.repeat(25)}path`);
  mkdirSync(folder);
  vi.stubEnv('TMPDIR', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const team = await startTeam({ gate: 'test -f a.txt' });
  expect(team.home.root).toContain(folder);

  expect(await team.land(await team.approved({ 'a.txt': 'a' }))).toMatchObject({ state: 'landed' });

  const checkout = await team.clone();
  await checkout.commit({ 'b.txt': 'b' });
  await expectRefused(team, checkout, ['--force', 'origin', 'HEAD:main'], 'protected-branch');
  const onSocket = connect({ url: `unix:${team.home.socket}`, token: await team.tokenOf('human') });
  expect(await onSocket('check_health', {})).toMatchObject({ ok: true });
});

test('a business file saved on Windows is put in force, and one with a typo leaves the last good one', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  const business = JSON.parse(readFileSync(team.home.business, 'utf8'));
  business.projects.app.protect.push('stable');
  const saved = `\uFEFF${JSON.stringify(business, null, 2)}\n`.replaceAll('\n', '\r\n');
  const expectGuarded = () => expectRefused(team, checkout, ['origin', 'HEAD:refs/heads/stable'], 'protected-branch');

  writeFileSync(team.home.business, saved);
  await expectGuarded();

  const mistyped = saved.replace('"protect"', '"protcet"');
  writeFileSync(team.home.business, mistyped);
  await expectGuarded();
  expect((await team.human.check_health()).checks).toContainEqual({
    name: 'business',
    state: 'failed',
    detail: expect.stringMatching(/projects\.app.*protcet/),
  });
  await expect(team.human.add_project({ name: 'lib', gate: { steps: [], sandbox: 'none' } })).rejects.toMatchObject({
    code: 'invalid-business',
  });
  expect(readFileSync(team.home.business, 'utf8')).toBe(mistyped);

  writeFileSync(team.home.business, saved);
  expect(await team.human.check_health()).toMatchObject({ ok: true });
});
