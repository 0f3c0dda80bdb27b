import { expect, test } from 'vitest';
import { startTeam, type Team } from '../../support/team.js';

const BREAKS_ON_BAD = { steps: [{ name: 'test', run: '! test -f bad || { echo "FAIL bad.test"; exit 1; }' }] };

/** The next message to the coder that has this code. */
async function hearOf(team: Team, code: string) {
  for (let ack: string[] = []; ; ) {
    const { messages } = await team.coder.receive_messages({ ack, wait: true });
    const found = messages.find((message) => message.code === code);
    if (found) return found;
    ack = messages.map(({ id }) => id);
  }
}

async function dueFrom(team: Team, instance: string) {
  const { items } = await team.as(instance).show_inbox();
  return items.filter(({ kind }) => kind !== 'message').map(({ subject }) => subject);
}

test('a red gate gives the task back to its author, and takes the recommendation off its open decision', async () => {
  const team = await startTeam({ gate: BREAKS_ON_BAD });
  const { task, candidate, branch } = await team.submit({ bad: '' });
  await team.reviewer.give_verdict({ candidate, verdict: 'approve' });
  const { id: decision } = await team.raise({ task });
  expect(await team.human.show_decision({ decision })).toMatchObject({ caution: null });
  await team.coder.try_gate({ candidate, wait: true });

  const reason = 'The gate failed at test (landgate gate log G-1).';
  expect((await team.human.list_tasks()).tasks).toMatchObject([
    { stage: 'refused', waitingOn: ['coder'], reason, next: `${reason} Wait for coder.` },
  ]);
  expect((await team.coder.show_task({ task })).next).toContain('Mend it and submit again');
  expect(await dueFrom(team, 'coder')).toEqual([task]);
  expect(await team.human.show_decision({ decision })).toMatchObject({ state: 'open', caution: reason });
  expect((await team.human.show_inbox()).items).toMatchObject([
    { subject: decision, next: `${reason} To decide all the same: landgate approve T-1` },
  ]);

  await team.coder.retry_landing({ task });
  expect(await team.coder.show_task({ task })).toMatchObject({
    stage: 'decision',
    waitingOn: ['cto', 'human'],
    reason: `${reason} cto has no token.`,
  });
  await team.submit({ good: '' }, { branch });
  expect(await team.coder.show_task({ task })).toMatchObject({ stage: 'review', reason: null });
  expect(await dueFrom(team, 'coder')).toEqual([]);
});

test('a red early gate run does not wait for the review, and its message says what failed', async () => {
  const team = await startTeam({ gate: { ...BREAKS_ON_BAD, early: true } });
  const { task } = await team.submit({ bad: '' });
  expect((await hearOf(team, 'gate-failed')).body).toContain('“FAIL bad.test”');
  expect(await team.pm.show_task({ task })).toMatchObject({ waitingOn: ['coder'] });
});

test('the top of a stack waits on whoever holds up its bottom', async () => {
  const team = await startTeam();
  await team.tokenOf('reviewer');
  const bottom = await team.submit({ a: '1' });
  const middle = await team.approved({ b: '1' }, { from: bottom.commit });
  const top = await team.approved({ c: '1' }, { from: middle.commit });
  for (const work of [middle, top]) await expect(team.land(work)).rejects.toMatchObject({ code: 'base-not-landed' });

  const built = 'T-3/1 is built on T-1, which must land first.';
  expect(await team.coder.show_task({ task: top.task })).toMatchObject({
    waitingOn: ['reviewer'],
    next: `${built} Wait for reviewer.`,
  });
  await team.human.task_hold({ task: bottom.task, reason: 'after the release' });
  expect(await team.coder.show_task({ task: top.task })).toMatchObject({
    waitingOn: ['pm', 'human'],
    reason: `${built} human put T-1 on hold: “after the release”.`,
  });
});

test('work whose base was amended or closed waits on its author, and work whose base only grew does not', async () => {
  const team = await startTeam();
  const base = await team.submit({ a: '1' });
  const { task } = await team.submit({ b: '1' }, { from: base.commit });
  const top = () => team.coder.show_task({ task });
  await team.submit({ more: '1' }, { branch: base.branch, from: base.commit });
  expect(await top()).toMatchObject({ stage: 'review', reason: null });

  await team.submit({ a: '2' }, { branch: base.branch });
  expect(await top()).toMatchObject({
    waitingOn: ['coder'],
    next: 'T-2/1 is built on T-1/1, which T-1/3 has replaced. Move it: landgate restack',
  });
  expect(await hearOf(team, 'base-not-landed')).toMatchObject({ task });
  expect(await dueFrom(team, 'coder')).toEqual([task]);

  await team.submit({ again: '1' }, { branch: base.branch, from: base.commit });
  expect(await top()).toMatchObject({ stage: 'review', reason: null });
  await team.coder.task_close({ task: base.task, reason: 'not needed' });
  expect(await top()).toMatchObject({ waitingOn: ['coder'], reason: 'T-2/1 is built on T-1, which was closed.' });
});

test('a conflict with the tip that the submit found waits on the author', async () => {
  const team = await startTeam();
  const from = await team.tip();
  await team.land(await team.approved({ a: '1' }));
  const { task } = await team.submit({ a: '2' }, { from });
  expect(await team.pm.show_task({ task })).toMatchObject({
    waitingOn: ['coder'],
    reason: 'It conflicts with main in a.',
  });
  expect(await dueFrom(team, 'coder')).toEqual([task]);
});

test('an early gate run that waits for secrets says so, and a conflict that is found later reaches the author', async () => {
  const env = { KEY: { value: 'hush-hush', secret: true } };
  const team = await startTeam({ gate: { ...BREAKS_ON_BAD, early: true, env } });
  const { task } = await team.submit({ a: '2' });
  await expect
    .poll(async () => (await team.coder.show_task({ task })).reason, { timeout: 30_000 })
    .toBe('Its gate run waits for an approval, since the gate uses secrets.');

  await team.land(await team.approved({ a: '1' }));
  expect(await hearOf(team, 'merge-conflict')).toMatchObject({ task });
  expect(await team.pm.show_task({ task })).toMatchObject({
    waitingOn: ['coder'],
    reason: expect.stringContaining('conflicts with main'),
  });
});

test('a pause and a drift are named at every stage, and queued work waits on people for them', async () => {
  const team = await startTeam();
  const [queued, inReview] = [await team.approved({ a: '1' }), await team.submit({ b: '1' })];
  await team.human.pause_branch({ project: 'app', branch: 'main', reason: 'freeze' });
  await team.land(queued, false);

  const reason = 'human paused main: “freeze”.';
  expect((await team.coder.list_tasks()).tasks).toMatchObject([
    { waitingOn: ['reviewer'], reason },
    { stage: 'queue', waitingOn: ['human'], next: `${reason} Wait for human.` },
  ]);
  expect((await team.human.show_task({ task: queued.task })).next).toContain('landgate branch resume app main');

  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', 'refs/heads/main', inReview.commit);
  await team.human.show_inbox();
  expect((await team.coder.show_task({ task: inReview.task })).reason).toContain('the record cannot explain it');
});

test('every task of a project that is out of service waits on people, who get one inbox item for it', async () => {
  const team = await startTeam();
  const { task } = await team.submit({ a: '1' });
  await team.stop();
  await team.source.script('mv "$1" "$1.away"', team.bare.folder);
  await team.restart();

  const shown = await team.coder.show_task({ task });
  expect(shown.waitingOn).toEqual(['human']);
  expect(shown.reason).toContain('app is out of service.');
  expect(await dueFrom(team, 'human')).toEqual(['app']);
});
