import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { eventAbout } from '../support/events.js';
import { scratchFolder, startTeam, type Team, YES_OR_NO } from '../support/team.js';

function buildIn(team: Team, ...names: string[]) {
  team.editBusiness(({ instances }) => {
    for (const name of names) instances[name].builtin = true;
  });
}

test("alone, a person's approval lands an agent's work", async () => {
  const team = await startTeam({ solo: true, gate: 'test -f a.txt' });
  const { task, candidate } = await team.submit({ 'a.txt': 'a' });

  expect(await eventAbout(team, task, 'decision.raised')).toMatchObject({ actor: 'merge-gate' });
  expect((await team.human.show_inbox()).items).toMatchObject([{ subject: 'D-1', next: 'landgate approve T-1' }]);
  await team.human.approve_task({ candidate });

  await eventAbout(team, task, 'decision.consumed');
  expect(await team.fileAt('a.txt')).toBe('a');
  expect((await team.human.show_inbox()).items).toEqual([]);
});

test('work that was due while nobody played the part lands after a restart, citing the spec', async () => {
  const team = await startTeam({ files: { 'spec/north-star.md': 'Be useful.\n' } });
  const { spec_commit } = await team.human.read_spec({ project: 'app' });
  await team.human.confirm_spec({ project: 'app', spec_commit: String(spec_commit) });
  const approved = await team.approved({ 'a.txt': 'a' });
  const reviewed = await team.submit({ 'b.txt': 'b' });
  const unreviewed = await team.submit({ 'c.txt': 'c' });
  await team.reviewer.give_verdict({ candidate: reviewed.candidate, verdict: 'approve' });
  const { messages } = await team.mergeGate.receive_messages();
  await team.mergeGate.receive_messages({ ack: messages.map(({ id }) => id) });

  await team.stop();
  buildIn(team, 'merge-gate', 'cto');
  await team.restart();

  await eventAbout(team, approved.task, 'decision.consumed');
  await eventAbout(team, reviewed.task, 'decision.consumed');
  const decision = await team.human.show_decision({ decision: 'D-2' });
  expect(decision).toMatchObject({ raisedBy: 'merge-gate', resolvedBy: 'cto', spec_commit });
  expect(await team.human.show_task({ task: unreviewed.task })).toMatchObject({ stage: 'review', decision: null });
});

test('an author gets three retries, and a person any number', async () => {
  const ready = join(scratchFolder(), 'ready');
  const team = await startTeam({ solo: true, gate: `test "$(ls)" = README.md || test -f ${ready}` });
  const { task, candidate } = await team.submit({ 'a.txt': 'a' });
  await team.human.approve_task({ candidate });

  for (const landing of [1, 2, 3]) {
    await eventAbout(team, task, 'landing.refused', landing);
    await team.coder.retry_landing({ task });
  }
  await eventAbout(team, task, 'landing.refused', 4);
  await expect(team.coder.retry_landing({ task })).rejects.toMatchObject({ code: 'limit-exceeded' });

  writeFileSync(ready, '');
  await team.human.retry_landing({ task });
  expect(await eventAbout(team, task, 'decision.consumed')).toMatchObject({ subject: 'D-1' });
});

test('a red early gate keeps it from raising until someone asks', async () => {
  const team = await startTeam({ gate: { steps: [{ name: 'test', run: 'test ! -f bad' }], early: true } });
  buildIn(team, 'merge-gate');
  const [bad, good] = [await team.submit({ bad: '' }), await team.submit({ good: '' })];
  await eventAbout(team, bad.task, 'gate.ended');

  for (const { candidate } of [bad, good]) await team.reviewer.give_verdict({ candidate, verdict: 'approve' });
  await eventAbout(team, good.task, 'decision.raised');
  expect(await team.human.show_task({ task: bad.task })).toMatchObject({ stage: 'refused', decision: null });

  await team.coder.retry_landing({ task: bad.task });
  expect(await eventAbout(team, bad.task, 'decision.raised')).toMatchObject({ actor: 'merge-gate' });
});

test('a built-in arbiter passes on a merge that no rule covers, and whatever is not a merge', async () => {
  const team = await startTeam({ project: { reviews: [{ from: ['reviewer'], paths: ['src/**'] }] } });
  buildIn(team, 'merge-gate', 'cto', 'pm');
  const { task } = await team.submit({ 'a.txt': 'a' });
  await eventAbout(team, task, 'decision.passed');
  await team.coder.raise_decision({ ...YES_OR_NO, action: 'task.scope.change', target: task });
  await eventAbout(team, task, 'decision.passed', 2);

  expect((await team.human.show_inbox()).items).toMatchObject([{ subject: 'D-1' }, { subject: 'D-2' }]);
  await expect(team.cto.resolve_decision({ decision: 'D-1', choice: 'yes' })).rejects.toMatchObject({
    code: 'not-arbiter',
  });

  await team.coder.send_message({ to: 'pm', class: 'REQUEST', body: 'Which task is next?' });
  const { messages } = await team.coder.receive_messages({ wait: true });
  expect(messages).toMatchObject([{ from: 'pm', class: 'BLOCK' }]);
});

test('only the arbiter passes a decision on, and only while it is open', async () => {
  const team = await startTeam();
  const { id: decision } = await team.raise(await team.submit({ 'a.txt': 'a' }));

  await expect(team.coder.pass_decision({ decision, reason: 'x' })).rejects.toMatchObject({ code: 'not-arbiter' });
  await team.cto.resolve_decision({ decision, choice: 'no' });
  await expect(team.cto.pass_decision({ decision, reason: 'x' })).rejects.toMatchObject({ code: 'decision-resolved' });
});

test('a raise that meets a full disk is tried again', async ({ onTestFinished }) => {
  const team = await startTeam({ solo: true });
  const record = new Database(team.home.database);
  onTestFinished(() => void record.close());
  record.exec(
    "CREATE TRIGGER no_room BEFORE INSERT ON decisions BEGIN SELECT raise(ABORT, 'No space left on device'); END",
  );
  const { task } = await team.submit({ 'a.txt': 'a' });
  expect(await eventAbout(team, task, 'action.refused')).toMatchObject({ body: { code: 'disk-full' } });

  record.exec('DROP TRIGGER no_room');

  await expect.poll(async () => (await team.human.show_task({ task })).decision, { timeout: 30_000 }).toBe('D-1');
  expect((await team.human.receive_messages()).messages.map((message) => message.class)).not.toContain('BLOCK');
});

test('a raise that is refused is tried once, and people hear why', async () => {
  const team = await startTeam();
  team.editBusiness(({ arbiters }) => Object.assign(arbiters, { technical: 'tester' }));
  const work = await team.submit({ 'a.txt': 'a' });
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  await team.as('tester').resolve_decision({ decision: (await team.raise(work)).id, choice: 'no' });
  team.editBusiness(({ arbiters }) => Object.assign(arbiters, { technical: 'cto' }));
  buildIn(team, 'merge-gate');

  await team.coder.retry_landing({ task: work.task });

  const { messages } = await team.human.receive_messages({ wait: true });
  expect(messages).toMatchObject([{ class: 'BLOCK', code: 'decision-route-refused' }]);
  await team.submit({ 'b.txt': 'b' });
  expect((await team.human.read_trail({ kind: 'action.refused' })).events).toHaveLength(1);
});

test('a fault on one task holds up no other, and that task is tried again', async ({ onTestFinished }) => {
  const team = await startTeam({ solo: true });
  const record = new Database(team.home.database);
  onTestFinished(() => void record.close());
  record.exec(
    "CREATE TRIGGER fault BEFORE INSERT ON decisions WHEN NEW.task = 'T-1' BEGIN SELECT raise(ABORT, 'Fault'); END",
  );
  const [first, second] = [await team.submit({ 'a.txt': 'a' }), await team.submit({ 'b.txt': 'b' })];
  const stageOf = ({ task }: typeof first) => team.human.show_task({ task }).then(({ stage }) => stage);

  await expect.poll(() => stageOf(second), { timeout: 20_000 }).toBe('decision');
  expect(await stageOf(first)).toBe('raise');
  record.exec('DROP TRIGGER fault');
  await eventAbout(team, first.task, 'decision.raised');
});
