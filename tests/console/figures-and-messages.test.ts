import { expect, test } from 'vitest';
import { phasesOf } from '../../src/broker/views/activity.js';
import { startTeam } from '../support/team.js';

test('the time to land is split by where it went, and an early gate run costs only what is left of it', () => {
  const at = (second: number) => new Date(second * 1000).toISOString();
  const way = { firstRoundAt: at(0), lastRoundAt: at(1), raisedAt: at(3), resolvedAt: at(7), landedAt: at(30) };
  const withGate = (from: number, to: number) => phasesOf({ ...way, gateStartedAt: at(from), gateEndedAt: at(to) });

  expect(withGate(15, 30)).toEqual({ rework: 1, review: 2, decision: 4, queue: 8, gate: 15 });
  expect(withGate(2, 10)).toMatchObject({ queue: 20, gate: 3 });
  expect(withGate(2, 5)).toMatchObject({ queue: 23, gate: 0 });
});

test('activity counts landings, refusals, gate runs and flaky steps', async () => {
  const steps = [
    { name: 'lint', run: 'test ! -e broken' },
    { name: 'test', run: 'test ! -e flaky || test -e tried || { touch tried; false; }' },
  ];
  const team = await startTeam({ gate: { steps, retries: 1 } });
  await team.land(await team.approved({ flaky: '' }));
  await expect(team.land(await team.approved({ broken: '' }))).rejects.toMatchObject({ code: 'gate-failed' });

  const activity = await team.coder.show_activity({ days: 3, utcOffsetMinutes: -720 });

  const total = (of: 'landed' | 'refused') => activity.days.reduce((sum, day) => sum + day[of], 0);
  expect([activity.days.length, total('landed'), total('refused')]).toEqual([3, 1, 1]);
  expect(activity.landed).toMatchObject([{ task: 'T-1' }]);
  const phases = Object.values(activity.landed[0]?.seconds ?? {});
  expect(phases.reduce((sum, seconds) => sum + seconds)).toBeCloseTo(activity.medianSecondsToLand ?? 0);
  expect(activity.gateRuns.slice(0, 2).map((run) => run.green)).toEqual([true, false]);
  expect(activity.flakySteps).toMatchObject([{ project: 'app', step: 'test', flaky: 1 }]);
  await expect(team.coder.show_activity({ project: 'other' })).rejects.toMatchObject({ code: 'not-found' });
});

test("a person reads everyone's messages in pages, which acknowledges none", async () => {
  const team = await startTeam();
  await team.tokenOf('reviewer');
  await team.submit({ 'a.txt': 'a' });
  for (const to of ['cto', 'pm', 'cto']) await team.coder.send_message({ to, class: 'REQUEST', body: `For ${to}` });

  const first = await team.human.list_messages({ instance: 'cto', limit: 1 });
  const second = await team.human.list_messages({ instance: 'cto', limit: 1, cursor: first.cursor });

  const waiting = (await team.cto.receive_messages()).messages.map(({ id }) => id);
  expect([...second.messages, ...first.messages].map(({ id }) => id)).toEqual(waiting);
  expect([waiting.length, second.cursor]).toEqual([2, null]);
  const named = await team.human.list_messages({ ids: waiting.slice(0, 1), limit: 1 });
  expect(named).toEqual(second);
  await expect(team.coder.list_messages()).rejects.toMatchObject({ code: 'people-only' });
});
