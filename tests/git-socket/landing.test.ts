import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';

test('approved work lands once, as a merge commit with its trailers', async () => {
  const team = await startTeam({ gate: 'test -f a.txt' });
  const before = await team.tip();
  const work = await team.approved({ 'a.txt': 'a' });

  const { commit } = await team.land(work);

  expect(await team.tip()).toBe(commit);
  expect(await team.bare.git('log', '-1', '--format=%P%n%B', 'main')).toBe(
    `${before} ${work.commit}\nMerge T-1: Change a.txt\n\nLandgate-Task: T-1\nLandgate-Candidate: T-1/1\nLandgate-Decision: D-1`,
  );
  await expect(team.land(work)).rejects.toMatchObject({ code: 'decision-consumed', fields: { commit } });
});

test('a refused landing leaves its decision unspent', async () => {
  const team = await startTeam({ gate: 'echo not ready; test -f ready' });
  const work = await team.approved({ 'a.txt': 'a' });
  const tip = await team.tip();

  await expect(team.land(work)).rejects.toMatchObject({
    code: 'gate-failed',
    fields: { step: 'test', logTail: expect.stringContaining('not ready') },
  });

  expect(await team.tip()).toBe(tip);
  expect(await team.mergeGate.whoami()).toMatchObject({ landHeld: true });
});

test('a push to main is refused by the hook, and doctor proves the same of a push by path', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  await checkout.commit({ 'a.txt': 'a' });

  const { ok, stderr } = await checkout.attempt('push', 'origin', 'HEAD:main');

  expect(ok).toBe(false);
  expect(stderr).toContain('remote: landgate: protected-branch: ');
  expect((await team.human.check_health()).checks).toContainEqual(
    expect.objectContaining({ name: 'app: direct push', state: 'ok' }),
  );
});
