import { expect, onTestFinished, test, vi } from 'vitest';
import { agentOf } from '../mcp/in-process.js';
import { eventAbout } from '../support/events.js';
import { outcome } from '../support/outcomes.js';
import { startTeam } from '../support/team.js';
import { landedBy, withRules } from './rules/ruled-team.js';
import { QUARANTINE, startSuite } from './tests/suite-rig.js';

test('a digest says what landed by whose approval, what was flagged and what is stuck, since each reader last looked', async () => {
  const team = await startTeam(withRules([{ name: 'docs', paths: ['docs'] }], { instances: { second: 'human' } }));
  const byRule = await team.submit({ 'docs/a.md': 'a' });
  await landedBy(team, byRule);
  const byPerson = await team.submit({ 'code.js': '1' });
  await team.human.approve_task({ candidate: byPerson.candidate });
  await landedBy(team, byPerson);
  const flagged = await team.submit({ 'docs/A.md': 'b' });
  await eventAbout(team, flagged.task, 'flag.raised');
  await expect.poll(async () => (await team.human.show_digest()).counts.stuck, { timeout: 30_000 }).toBe(1);

  const digest = await team.human.show_digest();
  expect(digest).toMatchObject({
    since: null,
    counts: { landed: 2, flagged: 1 },
    landed: [
      { task: byPerson.task, resolvedBy: 'human', authors: ['coder'] },
      { task: byRule.task, resolvedBy: 'rule:docs' },
    ],
    flagged: [{ candidate: flagged.candidate, flags: [{ kind: 'path-collision' }] }],
    stuck: [{ task: flagged.task, waitingOn: ['human'] }],
  });
  expect(await team.human.show_digest({ limit: 1 })).toMatchObject({
    counts: { landed: 2 },
    landed: [{ task: byPerson.task }],
  });

  // What happens while someone reads is left for their next digest, and an older tab takes nothing back.
  const revert = await team.human.revert_task({ task: byRule.task, reason: 'Wrong' });
  await team.human.approve_task({ candidate: revert.candidate });
  await landedBy(team, revert);
  await team.human.mark_digest_read({ upTo: digest.upTo });
  await team.human.mark_digest_read({ upTo: 1 });
  expect(await outcome(team.human.mark_digest_read({ upTo: 1_000_000 }))).toBe('invalid-request');

  expect(await team.human.show_digest()).toMatchObject({
    landed: [{ task: revert.task, reverts: byRule.task }],
    flagged: [],
    stuck: [{ task: flagged.task }],
    reverts: [{ task: revert.task, state: 'landed' }],
    stoppedRules: [{ rule: 'docs', state: 'suspended' }],
  });
  expect((await team.human.show_digest({ since: '1h' })).landed.at(-1)).toMatchObject({ revertedBy: revert.task });
  expect((await team.as('second').show_digest()).counts.landed).toBe(3);
  const agent = await agentOf(team, 'pm', 'all');
  await agent.use('mark_digest_read', { upTo: (await agent.use('show_digest')).upTo });
  expect((await agent.use('show_digest')).landed).toEqual([]);

  team.editBusiness(({ instances }) => {
    instances.guest = { role: 'human', limits: { projects: [] } };
  });
  expect(JSON.stringify(await team.as('guest').show_digest())).not.toMatch(/"app"|T-\d|docs/);
});

test('a digest names what a quarantine let through, a quarantine that ran out, and work that has gone quiet', async () => {
  const team = await startSuite();
  await team.tryTip();
  team.clockFails();
  await team.tryTip();
  expect((await team.human.show_digest()).alarms).toMatchObject([{ subject: 'app:main' }]);
  await team.human.quarantine_test({ ...QUARANTINE, until: '1h' });
  await team.land(await team.approved({ a: '1' }));
  const quiet = await team.submit({ b: '1' });

  const digest = await team.human.show_digest();
  expect(digest).toMatchObject({
    landed: [{ excusedTests: [QUARANTINE.test] }],
    tests: [{ news: 'quarantined' }, { news: 'flaky' }],
    stuck: [],
  });
  await team.human.mark_digest_read({ upTo: digest.upTo });
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_700_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());

  expect(await team.human.show_digest()).toMatchObject({
    tests: [{ test: QUARANTINE.test, news: 'quarantine-ended' }],
    stuck: [{ task: quiet.task }],
  });
});

test("a member's digest, figures and trail are the same whatever happens in a project that they cannot see", async () => {
  const team = await startSuite({ instances: { guest: 'human' } });
  await team.human.add_project({ name: 'site', gate: { steps: [], sandbox: 'none' } });
  team.editBusiness(({ instances }) => Object.assign(instances.guest, { limits: { projects: ['site'] } }));
  const guest = team.as('guest');
  const seen = async () => [
    { ...(await guest.show_digest()), upTo: 0 },
    await guest.show_activity(),
    await guest.list_tests(),
    (await guest.read_trail({ inProject: 'app' })).events,
    (await guest.read_trail({ subject: 'app' })).events,
  ];
  const before = await seen();

  await team.tryTip();
  team.clockFails();
  await team.tryTip();
  await team.human.quarantine_test(QUARANTINE);
  const { task } = await team.land(await team.approved({ a: '1' }));
  await team.human.revert_task({ task, reason: 'Wrong' });
  // The member may read this refusal, but not learn by a filter which project the task is in.
  expect(await outcome(guest.task_hold({ task, reason: 'Wait' }))).toBe('not-found');

  expect(await seen()).toEqual(before);
  expect((await guest.read_trail({ actor: 'guest' })).events).toMatchObject([{ kind: 'action.refused' }]);
  expect(await outcome(guest.show_digest({ project: 'app' }))).toBe(
    await outcome(guest.show_digest({ project: 'no' })),
  );
});
