import { expect, onTestFinished, test, vi } from 'vitest';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { eventAbout } from '../../support/events.js';
import { outcome } from '../../support/outcomes.js';
import { copyOfHome, editRecord } from '../../upkeep/record-editing.js';
import { CLOCK, FAILING, QUARANTINE, STEP, startSuite } from './suite-rig.js';

test('a quarantined test still runs and its failure alone blocks nothing, while any other cause stays red', async () => {
  const team = await startSuite();
  await team.tryTip();
  team.clockFails();
  await team.human.quarantine_test(QUARANTINE);

  const { gateRun } = await team.land(await team.approved({ a: '1' }));

  expect(await team.coder.show_test_report({ run: String(gateRun), state: 'failed' })).toMatchObject({
    tests: [{ test: CLOCK.test, excused: true, message: 'too late' }],
  });
  for (const [files, said] of [
    [{ 'tests/sum': FAILING }, /^suite > sum\n.*\nsuite > clock \(in quarantine\)/],
    [{ ending: 'rm junit.xml' }, /the step wrote no plain file there/],
    [{ ending: 'echo "<" >>junit.xml' }, /it is not well-formed XML/],
    [{ ending: 'exit 137' }, /it ended with status 137/],
    [{ ending: 'echo "     Errors  1 error"' }, /it also says: Errors {2}1 error/],
    [{ 'tests/sum': null }, /it ran 1 tests where it last ran 2/],
    [{ 'tests/clock': 'true', ending: 'echo error: lint; exit 1' }, /error: lint/],
  ] as const) {
    const run = await team.human.try_gate({ candidate: (await team.submit(files)).candidate, wait: true });
    expect.soft(run.state, String(said)).toBe('red');
    expect.soft(`${run.failureLines}\n${run.logTail}`).toMatch(said);
  }
});

test('a quarantine covers one step, and the steps after it still run', async () => {
  const team = await startSuite({ gate: { steps: [STEP, { ...STEP, name: 'again' }], early: false } });
  team.clockFails();
  await team.tryTip();
  await team.human.quarantine_test(QUARANTINE);

  expect(await team.tryTip()).toMatchObject({ state: 'red', steps: [{ state: 'quarantined' }, { state: 'failed' }] });
});

test('only an administrator quarantines, a known test, with a reason and an end within a year', async () => {
  const team = await startSuite();
  await team.tryTip();
  team.editBusiness(({ instances }) => {
    instances.guest = { role: 'human', admin: false };
  });

  expect(await outcome(team.cto.quarantine_test(QUARANTINE))).toBe('people-only');
  expect(await outcome(team.as('guest').quarantine_test(QUARANTINE))).toBe('admin-only');
  expect(await outcome(team.as('guest').lift_quarantine(CLOCK))).toBe('admin-only');
  expect(await outcome(team.human.quarantine_test({ ...QUARANTINE, test: 'calendar' }))).toBe('not-found');
  for (const wrong of [{ reason: '' }, { until: '2020-01-01' }, { until: '400d' }, { until: '02/03/2030' }])
    expect(await outcome(team.human.quarantine_test({ ...QUARANTINE, ...wrong }))).toBe('invalid-request');
  expect(await outcome(team.human.lift_quarantine(CLOCK))).toBe('not-found');
  expect((await team.coder.list_tests({ only: 'quarantined' })).tests).toEqual([]);

  await team.human.quarantine_test(QUARANTINE);
  await team.human.quarantine_test({ ...QUARANTINE, reason: 'Still' });
  expect((await team.coder.show_test(CLOCK)).quarantine).toMatchObject({ reason: 'Still', by: 'human' });
  expect((await team.human.lift_quarantine(CLOCK)).quarantine).toBeNull();
});

test.each(['is lifted', 'runs out'])('a green that needed a quarantine lands nothing once that %s', async (ending) => {
  const team = await startSuite({
    gate: { steps: [], jobs: [{ name: 'all', inputs: ['**'], steps: [STEP] }], early: false },
  });
  await team.tryTip();
  team.clockFails();
  await team.human.quarantine_test({ ...QUARANTINE, until: '1h' });
  const work = await team.approved({ a: '1' });
  expect(await team.human.try_gate({ candidate: work.candidate, wait: true })).toMatchObject({ state: 'green' });

  if (ending === 'is lifted') await team.human.lift_quarantine(CLOCK);
  else {
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_601_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
  }

  await expect(team.land(work)).rejects.toMatchObject({ code: 'gate-failed' });
});

test('work that only the test had stopped is tried again, and other failed work is not', async () => {
  const team = await startSuite({ solo: true });
  team.clockFails();
  const stopped = await team.submit({ a: '1' });
  const broken = await team.submit({ 'tests/sum': FAILING });
  for (const { task, candidate } of [stopped, broken]) {
    await team.human.approve_task({ candidate });
    await eventAbout(team, task, 'landing.refused');
  }

  expect(await team.human.quarantine_test(QUARANTINE)).toMatchObject({ retried: [stopped.task] });

  await eventAbout(team, stopped.task, 'landing.landed');
});

test('verify lists a landing that needed a quarantine, and finds one that had ended or was edited', async () => {
  const team = await startSuite();
  await team.tryTip();
  team.clockFails();
  await team.human.quarantine_test(QUARANTINE);
  const { commit } = await team.land(await team.approved({ a: '1' }));
  await team.human.lift_quarantine(CLOCK);
  await team.stop();

  expect((await verifyHome(team.home.root)).branches[0]?.exceptions).toMatchObject([
    { kind: 'adopted' },
    { kind: 'quarantined', commit, by: 'human', reason: 'suite > clock: It races with the clock' },
  ]);
  const lift = "(SELECT kind, body FROM events WHERE kind = 'test.lifted')";
  for (const [sql, check, said] of [
    ["UPDATE events SET body = json_set(body, '$.until', at) WHERE kind = 'test.quarantined'", 'landing', 'had ended'],
    [`UPDATE events SET (kind, body) = ${lift} WHERE kind = 'review.requested'`, 'landing', 'had ended'],
    ["UPDATE events SET kind = 'other' WHERE kind = 'test.quarantined'", 'trail', 'did not begin'],
    ['UPDATE quarantines SET liftedAt = NULL', 'record', 'not in the record as it is in the trail'],
    ["UPDATE quarantines SET test = 'suite > sum'", 'record', 'not in the record as it is in the trail'],
    ['DELETE FROM relied_quarantines', 'record', 'passed only by a quarantine in the trail'],
  ] as const) {
    const { folder } = copyOfHome(team.home.root);
    editRecord(folder, sql, { forge: true });
    await expect(verifyHome(folder), sql).rejects.toMatchObject({
      fields: { check },
      message: expect.stringContaining(said),
    });
  }
});
