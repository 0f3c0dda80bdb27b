import { expect, test } from 'vitest';
import { startMirrored } from '../../forge/upstream.js';
import { startReceiver } from '../../runners/outside-rig.js';
import { startTeam, type Team, type Work } from '../../support/team.js';

const tryOf = ({ human }: Team, { candidate }: Work) => human.try_gate({ candidate, wait: true });
const lackingReview = ({ candidate }: Pick<Work, 'candidate'>) => ({
  code: 'review-missing',
  message: expect.stringContaining(candidate),
});

test.each(['merge', 'squash'])('under %s a stack is tried whole, on the tip as it is', async (strategy) => {
  const steps = [
    { name: 'base', run: 'true', paths: ['a'] },
    { name: 'all', run: 'cat a b c tip', paths: ['c'] },
  ];
  const team = await startTeam({ gate: { steps }, project: { strategy } });
  const a = await team.submit({ a: 'a' });
  const b = await team.submit({ b: 'b' }, { from: a.commit });
  const c = await team.submit({ b: 'changed', c: 'c' }, { from: b.commit });
  await team.land(await team.approved({ tip: 'tip' }));

  expect(await tryOf(team, c)).toMatchObject({ state: 'green', steps: [{ name: 'base' }, { name: 'all' }] });

  await team.land(await team.approve(a));
  expect(await tryOf(team, c)).toMatchObject({ state: 'green', steps: [{ name: 'all' }] });

  await team.human.task_close({ task: b.task, reason: 'Not needed' });
  await expect(tryOf(team, c)).rejects.toMatchObject({ code: 'base-not-landed' });
});

test('the red of a stack is not held against the task on top, once its base is mended', async () => {
  const team = await startTeam({ gate: 'test ! -e bad' });
  const base = await team.submit({ a: 'a', bad: 'bad' });
  const top = await team.submit({ b: 'b' }, { from: base.commit });
  await team.reviewer.give_verdict({ candidate: top.candidate, verdict: 'approve' });
  expect(await tryOf(team, top)).toMatchObject({ state: 'red' });

  const mended = await team.submit({ bad: null }, { branch: base.branch, from: base.commit });

  expect(await team.human.show_task({ task: top.task })).toMatchObject({ stage: 'raise', gate: null });
  expect(await tryOf(team, top)).toMatchObject({ state: 'green' });
  await team.land(await team.approve(mended));
  expect(await team.land(await team.approve(top))).toMatchObject({ state: 'landed' });
});

test('an approved task gets no secret, and no run without a sandbox, for the unreviewed base under it', async () => {
  const steps = [{ name: 'deploy', run: 'test -n "$KEY"', env: { KEY: { value: 'hunter-two' } } }];
  const team = await startTeam({ gate: 'true' });
  const base = await team.submit({ a: 'a' });
  const top = await team.submit({ b: 'b' }, { from: base.commit });
  await team.reviewer.give_verdict({ candidate: top.candidate, verdict: 'approve' });

  await expect(team.coder.try_gate({ candidate: top.candidate })).rejects.toMatchObject(lackingReview(base));
  team.editBusiness(({ projects }) => (projects.app.gate.steps = steps));
  await expect(tryOf(team, top)).rejects.toMatchObject(lackingReview(base));

  await team.reviewer.give_verdict({ candidate: base.candidate, verdict: 'approve' });
  expect(await tryOf(team, top)).toMatchObject({ state: 'green' });
});

test("an outside CI gets no stack whose base changes its workflow without a person's approval", async () => {
  const ci = await startReceiver();
  const team = await startTeam({ gate: ci.gate({}, { early: true }), project: { peoplePaths: ['.github'] } });
  const base = await team.submit({ '.github/workflows/gate.yml': 'changed' });
  const top = await team.submit({ a: 'a' }, { from: base.commit });
  await team.human.give_verdict({ candidate: top.candidate, verdict: 'approve' });

  await expect(team.coder.try_gate({ candidate: top.candidate })).rejects.toMatchObject(lackingReview(base));
});

test('a task that is built on an unreviewed pull request does not get that code run', async () => {
  const { team, pushUpstream, submitUpstream } = await startMirrored({ gate: 'true' });
  await pushUpstream({ dep: '1' }, 'refs/pull/7/head');
  const base = await submitUpstream('refs/pull/7/head');
  await (await team.clone()).git('fetch', 'origin', base.ref);
  const top = await team.submit({ a: 'a' }, { from: base.commit });

  await expect(tryOf(team, top)).rejects.toMatchObject(lackingReview(base));
});
