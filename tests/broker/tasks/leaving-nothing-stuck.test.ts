import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { NOTHING_BAD, until, untilRuns } from '../../git-socket/queue/steered-gate.js';
import { inbox, outcome, takeMail } from '../../support/outcomes.js';
import { startTeam } from '../../support/team.js';

test('when the task under it is closed, the author is told, and the same commit becomes a round that brings both', async () => {
  const team = await startTeam();
  const base = await team.submit({ a: 'a' });
  const top = await team.approved({ b: 'b' }, { from: base.commit });
  expect(await outcome(team.land(top))).toBe('base-not-landed');
  await Promise.all([takeMail(team.coder), takeMail(team.mergeGate)]);

  await team.coder.task_close({ task: base.task, reason: 'Folded into the next' });

  expect(await takeMail(team.coder)).toMatchObject([{ task: top.task, body: expect.stringContaining('was closed') }]);
  expect(await takeMail(team.mergeGate)).toMatchObject([{ task: top.task, retry: true }]);
  for (const _ of [1, 2]) expect(await outcome(team.land(top))).toBe('base-not-landed');
  expect(await takeMail(team.coder)).toMatchObject([{ code: 'base-not-landed' }]);
  expect(await inbox(team.coder)).toEqual(['task T-2']);

  const again = await team.coder.request_review({ project: 'app', branch: top.branch });

  expect(again).toMatchObject({ candidate: 'T-2/2', commit: top.commit, stackedOn: null });
  expect((await team.reviewer.read_diff({ candidate: 'T-2/2' })).files.map(({ path }) => path)).toEqual(['a', 'b']);
  expect(await outcome(team.land({ ...top, decision: (await team.raise(top)).id }))).toBe('decision-not-approved');
  expect(await team.coder.request_review({ project: 'app', branch: top.branch })).toMatchObject({ candidate: 'T-2/2' });
});

test('work that an accepted rewind dropped can be submitted and landed again', async () => {
  const team = await startTeam();
  const start = await team.tip();
  const work = await team.approved({ a: 'a' });
  await team.land(work);
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', 'refs/heads/main', start);
  await team.human.reconcile({ project: 'app', branch: 'main', choice: 'accept', reason: 'Too early' });

  const again = await team.coder.request_review({ project: 'app', branch: work.branch });
  await team.land(await team.approve({ ...again, branch: work.branch }));

  expect(await team.fileAt('a')).toBe('a');
});

test('a gate that cannot run, and a task whose assignee is revoked, wait on people', async () => {
  const steps = [{ name: 'test', run: 'true', env: { KEY: { fromEnv: 'LANDGATE_TEST_UNSET' } } }];
  const team = await startTeam({ gate: { steps } });
  expect(await outcome(team.land(await team.approved({ a: 'a' })))).toBe('gate-unavailable');
  const { candidate } = await team.submit({ b: 'b' });
  await team.reviewer.give_verdict({ candidate, verdict: 'changes', reason: 'No' });
  expect(await inbox(team.human)).toEqual(['task T-1']);

  await team.human.revoke_instance({ instance: 'coder' });

  expect(await inbox(team.human)).toEqual(['task T-1', 'task T-2']);
  expect((await team.human.show_task({ task: 'T-2' })).next).toContain('landgate task reassign T-2');
});

test('a candidate that a red tip excused goes on once the tip is mended, even if it now conflicts', async () => {
  const gate = { steps: [{ name: 'test', run: NOTHING_BAD }], early: true };
  const team = await startTeam({ gate, files: { 'bad-tip': 'x', shared: 'start' } });
  await team.human.try_gate({ project: 'app', wait: true });
  const { task, candidate } = await team.submit({ shared: 'mine' });
  await untilRuns(team, ['try - red', 'early T-1/1 red']);
  await team.reviewer.give_verdict({ candidate, verdict: 'approve' });
  expect(await team.coder.show_task({ task })).toMatchObject({ waitingOn: ['human'] });

  await team.land(await team.approved({ 'bad-tip': null, shared: 'theirs' }));

  expect(await team.coder.show_task({ task })).toMatchObject({ waitingOn: ['merge-gate'] });
});

test('with a built-in merge-gate, no waiver is dropped, no revoke is pretended, and a "no" outlasts an earlier retry', async () => {
  const team = await startTeam({ solo: true });
  const { task, candidate } = await team.submit({ a: 'a' });
  await until(async () => expect(await inbox(team.human)).toEqual(['decision D-1']));
  await team.coder.retry_landing({ task });

  await team.human.resolve_decision({ decision: 'D-1', choice: 'no' });

  expect(await team.coder.show_task({ task })).toMatchObject({ stage: 'refused', waitingOn: ['coder'] });
  await team.human.task_hold({ task, reason: 'Later' });
  expect(await outcome(team.human.approve_task({ candidate, waiveGate: 'Urgent' }))).toBe('invalid-request');
  expect(await outcome(team.human.revoke_instance({ instance: 'merge-gate' }))).toBe('invalid-request');
});

test('while a repository is missing the inbox says so, and an edit made meanwhile applies', async () => {
  const team = await startTeam();
  renameSync(team.bare.folder, `${team.bare.folder}.away`);
  team.editBusiness(({ instances }) => (instances.ada = { role: 'human' }));
  expect(await inbox(team.human)).toEqual(['out-of-service app']);
  expect(await team.as('ada').whoami()).toMatchObject({ role: 'human' });

  renameSync(`${team.bare.folder}.away`, team.bare.folder);

  expect(await inbox(team.human)).toEqual([]);
});
