import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startTeam } from '../../support/team.js';
import {
  approvedFiles,
  endsOf,
  enqueue,
  enqueueTogether,
  landedTasks,
  MAIN,
  runLines,
  steeredTeam,
  until,
  untilRuns,
} from './steered-gate.js';

test("priority comes first and then arrival, across a pause, a restart and the loss of the author's branch", async () => {
  const team = await startTeam();
  const [a, b, c, d] = await approvedFiles(team, 'a', 'b', 'c', 'd');
  await team.human.pause_branch(MAIN);
  const landings = await enqueue(team, [b, a, c, d]);
  await team.human.task_priority({ task: d.task, priority: 5 });
  const checkout = await team.clone();
  await checkout.git('push', 'origin', '--delete', a.branch);
  rmSync(checkout.folder, { recursive: true });

  await team.restart();
  expect(await landedTasks(team)).toEqual([]);
  await team.human.resume_branch(MAIN);

  await endsOf(team, landings);
  expect(await landedTasks(team)).toEqual(['T-4', 'T-2', 'T-1', 'T-3']);
});

test('a raised priority takes the slot; a pause and a stop each end the run and keep the queue', async () => {
  const team = await steeredTeam();
  const landings = await enqueue(team, await approvedFiles(team, 'a', 'b'));
  await untilRuns(team, ['landing T-1/1 running']);

  await team.human.task_priority({ task: 'T-2', priority: 1 });
  await untilRuns(team, ['landing T-1/1 cancelled', 'landing T-2/1 running']);
  await team.human.pause_branch(MAIN);
  await untilRuns(team, ['landing T-1/1 cancelled', 'landing T-2/1 cancelled']);
  await until(async () => expect(await team.human.show_landing({ landing: 'L-2' })).toMatchObject({ state: 'queued' }));
  await team.human.resume_branch(MAIN);
  await team.slotOf('G-3');
  await team.restart();
  team.letGo();

  await endsOf(team, landings);
  expect(await landedTasks(team)).toEqual(['T-2', 'T-1']);
  expect((await runLines(team)).slice(2)).toEqual([
    'landing T-2/1 cancelled',
    'landing T-2/1 green',
    'landing T-1/1 green',
  ]);
});

test('whatever ends the right to land takes a landing out at once, wherever it stands, and frees its slot', async () => {
  const team = await steeredTeam();
  const works = await approvedFiles(team, 'a', 'b', 'c', 'd', 'e', 'f', 'g');
  const landings = await enqueue(team, works);
  const changes = {
    'task-closed': ({ task }) => team.pm.task_close({ task, reason: 'Not needed' }),
    'candidate-changed': ({ branch }) => team.submit({ other: 'x' }, { branch }),
    'task-held': ({ task }) => team.human.task_hold({ task, reason: 'After the release' }),
    'landing-cancelled': () => team.coder.cancel_landing({ landing: 'L-3' }),
    'review-changes': ({ candidate }) => team.reviewer.give_verdict({ candidate, verdict: 'changes', reason: 'No' }),
    'decision-revoked': ({ decision }) => team.cto.revoke_decision({ decision, reason: 'No' }),
  };

  for (const [index, [code, change]] of Object.entries(changes).entries()) {
    await change(works[5 - index]);
    expect(await endsOf(team, [landings[5 - index]])).toEqual([code]);
  }

  await untilRuns(team, ['landing T-1/1 cancelled', 'landing T-7/1 running']);
  team.editBusiness(({ projects }) => (projects.app.reviews = [{ from: ['security-reviewer'] }]));
  expect(await endsOf(team, ['L-7'])).toEqual(['review-missing']);
  expect(await landedTasks(team)).toEqual([]);
});

test('a release and a retry each ask the lander, whose decision is still good', async () => {
  const team = await steeredTeam();
  const [work] = await approvedFiles(team, 'a');
  const requests = async () =>
    (await team.mergeGate.receive_messages()).messages.filter(({ body }) => body.includes('Land T-1 with D-1'));
  await team.land(work, false);
  await expect(team.coder.retry_landing({ task: 'T-1' })).rejects.toMatchObject({ code: 'invalid-request' });
  await team.human.task_hold({ task: 'T-1', reason: 'Wait' });
  await endsOf(team, ['L-1']);
  await expect(team.land(work)).rejects.toMatchObject({ code: 'task-held' });

  await team.human.task_release({ task: 'T-1' });
  expect(await requests()).toHaveLength(1);
  await team.land(work, false);
  await expect(team.reviewer.cancel_landing({ landing: 'L-2' })).rejects.toMatchObject({ code: 'not-owner' });
  await team.mergeGate.cancel_landing({ landing: 'L-2' });
  await expect(team.mergeGate.cancel_landing({ landing: 'L-2' })).rejects.toMatchObject({ code: 'invalid-request' });
  await expect(team.reviewer.retry_landing({ task: 'T-1' })).rejects.toMatchObject({ code: 'not-owner' });
  expect(await team.coder.retry_landing({ task: 'T-1' })).toMatchObject({ asked: 'merge-gate' });
  expect(await requests()).toHaveLength(2);

  team.letGo();
  expect(await team.land(work)).toMatchObject({ state: 'landed' });
});

test.each(['merge', 'squash'])(
  'under %s a stack lands in order whatever its priorities, and leaves with its base',
  async (strategy) => {
    const team = await startTeam({ project: { strategy } });
    const base = await team.approved({ line: 'one\n' });
    const top = await team.approved({ line: 'two\n' }, { from: base.commit });
    await team.human.task_priority({ task: top.task, priority: 9 });
    await team.human.pause_branch(MAIN);
    const first = await enqueue(team, [base, top]);

    await team.coder.cancel_landing({ landing: first[0] });

    expect(await endsOf(team, first)).toEqual(['landing-cancelled', 'base-not-landed']);
    expect(await endsOf(team, await enqueueTogether(team, [base, top]))).toEqual(['landed', 'landed']);
    expect(await team.fileAt('line')).toBe('two');
  },
);

test('a submit names its conflicts; a conflict with queued work waits to see whether that lands', async () => {
  const team = await steeredTeam({}, { files: { shared: 'start\n' } });
  const start = await team.tip();
  const landings = await enqueue(team, [await team.approved({ shared: 'one\n', bad: 'b' })]);
  const second = await team.approved({ shared: 'two\n', other: 'o' });
  expect(second.warnings).toMatchObject([{ code: 'merge-conflict', with: 'T-1/1', paths: ['shared'] }]);
  const third = await team.approved({ shared: 'three\n' });
  landings.push(...(await enqueue(team, [second, third])));
  await until(async () => {
    const { chain } = (await team.human.show_queue()).projects[0].branches[0];
    expect(chain.map(({ result }) => result)).toEqual(['running', 'parked', 'parked']);
  });

  team.letGo();

  expect(await endsOf(team, landings)).toEqual(['gate-failed', 'landed', 'merge-conflict']);
  expect((await team.submit({ shared: 'four\n' }, { from: start })).warnings).toMatchObject([
    { with: 'main', paths: ['shared'] },
  ]);
  expect((await team.submit({ apart: 'a' }, { from: start })).warnings).toEqual([]);
});

test('an edit that the merge carries into a guarded folder is refused before it is gated', async () => {
  const reviews = [{ from: ['reviewer'] }, { from: ['security-reviewer'], paths: ['auth'] }];
  const text = 'one\ntwo\nthree\nfour\nfive\n';
  const team = await startTeam({ gate: 'true', files: { key: text }, project: { reviews } });
  const edit = await team.approved({ key: `${text}six\n` });
  const move = await team.submit({ key: null, 'auth/key': text });
  await team.as('security-reviewer').give_verdict({ candidate: move.candidate, verdict: 'approve' });
  await team.land(await team.approve(move));

  await expect(team.land(edit)).rejects.toMatchObject({ code: 'review-missing' });

  expect(await runLines(team)).toEqual(['landing T-2/1 green']);
});
