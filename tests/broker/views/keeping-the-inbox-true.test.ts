import { expect, onTestFinished, test } from 'vitest';
import { newUser } from '../../support/cli.js';
import { eventAbout } from '../../support/events.js';
import { inbox, outcome } from '../../support/outcomes.js';
import { startTeam, type Team } from '../../support/team.js';

const forPeople = { peoplePaths: ['**'] };

async function shellOf(team: Team, instance: string) {
  const user = newUser();
  onTestFinished(() => user.remove());
  return user.shell.with({ LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf(instance) });
}

async function newsFor(team: Team, instance: string) {
  const { items } = await team.as(instance).show_inbox();
  return items.filter(({ kind }) => kind === 'message').map(({ summary }) => summary);
}

test("a decision leaves people's inboxes while its round is sent back or on hold, and returns after", async () => {
  const team = await startTeam({ project: forPeople, instances: { lead: 'human' } });
  const { task, candidate } = await team.submit({ a: '' });
  await team.reviewer.give_verdict({ candidate, verdict: 'approve' });
  await team.raise({ task });
  expect(await inbox(team.human)).toEqual(['decision D-1']);

  await team.human.give_verdict({ candidate, verdict: 'changes', reason: 'Say why.' });
  expect([await inbox(team.human), await inbox(team.as('lead'))]).toEqual([[], []]);
  expect(await (await shellOf(team, 'human')).landgate('pending')).toBe('');
  await team.as('lead').dismiss_verdict({ task, reviewer: 'human', reason: 'The title says why.' });
  expect(await inbox(team.as('lead'))).toEqual(['decision D-1']);

  await team.human.task_hold({ task, reason: 'Later.' });
  expect(await inbox(team.as('lead'))).toEqual(['task T-1']);
  await team.human.task_release({ task });
  expect(await inbox(team.as('lead'))).toEqual(['decision D-1']);
});

test("an arbiter keeps a decision through another's request for changes, and not through a hold", async () => {
  const team = await startTeam();
  const { task, candidate } = await team.submit({ a: '' });
  await team.reviewer.give_verdict({ candidate, verdict: 'approve' });
  await team.raise({ task });

  await team.reviewer.give_verdict({ candidate, verdict: 'changes', reason: 'On second thought.' });
  expect(await inbox(team.cto)).toEqual(['decision D-1']);
  await team.human.task_hold({ task, reason: 'Later.' });
  expect(await inbox(team.cto)).toEqual([]);
});

test('each person who approved a round hears once that it failed its gate, until it is mended', async () => {
  const instances = { lead: 'human', other: 'human' };
  const team = await startTeam({ gate: 'test ! -e bad', project: forPeople, instances });
  const work = await team.submit({ bad: '' }, { title: 'Break it' });
  await team.as('lead').give_verdict({ candidate: work.candidate, verdict: 'approve' });
  const approved = await team.approve(work);
  expect(await outcome(team.land(approved))).toBe('gate-failed');
  await team.coder.retry_landing({ task: work.task });
  expect(await outcome(team.land(approved))).toBe('gate-failed');

  const told = [expect.stringMatching(/You approved T-1\/1, “Break it”, and it cannot land.*G-1/)];
  expect([await newsFor(team, 'human'), await newsFor(team, 'lead')]).toEqual([told, told]);
  expect([await newsFor(team, 'other'), await newsFor(team, 'reviewer')]).toEqual([[], []]);
  await expect((await shellOf(team, 'human')).landgate('pending')).rejects.toThrow('You approved T-1/1');

  await team.submit({ good: '' }, { branch: work.branch });
  expect(await newsFor(team, 'human')).toEqual([]);
});

test('an approver hears of an early run that ends red, and of a conflict that it finds', async () => {
  const team = await startTeam({ gate: 'test ! -e bad' });
  const works = [await team.submit({ bad: '' }), await team.submit({ a: '1' })];
  for (const { candidate } of works) await team.human.give_verdict({ candidate, verdict: 'approve' });
  await team.land(await team.approved({ a: '2' }));
  team.editBusiness(({ projects }) => Object.assign(projects.app.gate, { early: true }));

  await expect
    .poll(async () => (await newsFor(team, 'human')).sort(), { timeout: 60_000 })
    .toEqual([expect.stringMatching(/approved T-1\/1.*failed at test/), expect.stringMatching(/T-2\/1.*conflict/)]);
});

test('nobody is told that their approval was at fault when the tip is, or when the landing is cancelled', async () => {
  const team = await startTeam({ gate: 'false', project: forPeople });
  const [first, second] = [await team.approved({ a: '' }), await team.approved({ b: '' })];
  await team.human.try_gate({ project: 'app', wait: true });
  expect(await outcome(team.land(first))).toBe('gate-failed');
  await team.human.pause_branch({ project: 'app', branch: 'main' });
  await team.coder.cancel_landing({ landing: (await team.land(second, false)).landing });

  expect(await newsFor(team, 'human')).toEqual([]);
});

test('branch show names the commit at which a drifted ref is now', async () => {
  const team = await startTeam();
  const main = { project: 'app', branch: 'main' };
  expect(await team.human.show_branch(main)).toMatchObject({ found: await team.tip() });
  const works = [await team.submit({ a: '' }), await team.submit({ b: '' })];
  for (const { commit } of works) {
    await team.bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', 'refs/heads/main', commit);
    await eventAbout(team, 'app:main', 'branch.drifted');
  }
  const shell = await shellOf(team, 'human');
  expect(await shell.landgate('branch', 'show', 'app', 'main')).toContain(`now at ${works[1]?.commit}`);
});
