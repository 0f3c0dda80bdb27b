import { expect, test } from 'vitest';
import { startMirrored } from '../../forge/upstream.js';
import { Shell } from '../../support/cli.js';
import { outcome } from '../../support/outcomes.js';
import { startTeam, type Team, YES_OR_NO } from '../../support/team.js';
import { expectRefused } from './refused-push.js';

async function approvedTag(team: Team, tag: string, commit?: string) {
  const { id } = await team.coder.raise_decision({
    ...YES_OR_NO,
    action: 'git.push.tag',
    target: `app:${tag}`,
    commit,
  });
  expect(await team.human.resolve_decision({ decision: id, choice: 'yes' })).toMatchObject({ commit: commit ?? null });
  return `--push-option=decision=${id}`;
}

test('a tag decision covers its commit, or else only a commit that has been a protected tip', async () => {
  const team = await startTeam();
  const firstTip = await team.tip();
  await team.land(await team.approved({ a: 'a' }));
  const checkout = await team.clone();
  const unlanded = await checkout.commit({ b: 'b' });
  await checkout.git('tag', '-m', 'Unlanded', 'annotated', unlanded);
  await checkout.git('tag', '-m', 'Landed', 'old', firstTip);
  const refuse = (option: string, spec: string) =>
    expectRefused(team, checkout, [option, 'origin', spec], 'decision-mismatch');

  const unbound = await approvedTag(team, 'v1');
  for (const object of [unlanded, 'annotated', `${firstTip}^{tree}`]) await refuse(unbound, `${object}:refs/tags/v1`);
  await checkout.git('push', unbound, 'origin', 'old:refs/tags/v1');

  const bound = await approvedTag(team, 'v2', unlanded);
  await refuse(bound, `${firstTip}:refs/tags/v2`);
  await checkout.git('push', bound, 'origin', 'annotated:refs/tags/v2');

  expect((await team.coder.list_tags({ project: 'app' })).tags).toEqual([
    { tag: 'v1', commit: firstTip },
    { tag: 'v2', commit: unlanded },
  ]);
  const deploy = team.coder.raise_decision({ ...YES_OR_NO, action: 'deploy', target: 'production', commit: unlanded });
  expect(await outcome(deploy)).toBe('invalid-request');
});

test('a removed tag leaves the mirror, and neither the mirror nor a clone brings it back', async () => {
  const { team, upstream, sync } = await startMirrored();
  const checkout = await team.clone('human');
  const wrong = await checkout.commit({ a: 'a' });
  await checkout.git('tag', '-m', 'One', 'v1');
  await checkout.git('push', 'origin', 'v1');
  await sync();
  expect(await upstream.git('rev-parse', 'v1^{commit}')).toBe(wrong);
  const shell = new Shell({
    cwd: team.root,
    env: { ...process.env, LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human') },
  });

  expect(await shell.landgate('tag', 'remove', 'app', 'v1', '--reason', 'Wrong commit')).toBe(
    'v1 is removed from app.',
  );

  await sync();
  expect([await team.bare.git('tag'), await upstream.git('tag')]).toEqual(['', '']);
  expect(await outcome(team.human.remove_tag({ project: 'app', tag: 'v1', reason: 'Again' }))).toBe('not-found');
  expect(await expectRefused(team, checkout, ['--tags', 'origin'], 'tag-immutable', 'human')).toContain('Wrong commit');
  expect((await team.human.read_trail({ kind: 'tag' })).events).toMatchObject([
    { actor: 'human', body: { tag: 'v1' } },
  ]);

  await checkout.git('push', upstream.folder, 'v1');
  await checkout.git('push', 'origin', 'origin/main:refs/tags/v1');
  expect(await sync()).toMatchObject({ state: 'current', differingTags: [] });
  expect(await upstream.git('rev-parse', 'v1')).toBe(await team.tip());
  expect(await shell.landgate('tag', 'list', 'app')).toContain((await team.tip()).slice(0, 7));
});
