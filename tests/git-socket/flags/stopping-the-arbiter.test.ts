import { expect, onTestFinished, test, vi } from 'vitest';
import { eventAbout } from '../../support/events.js';
import type { Files, Team, TeamOptions } from '../../support/team.js';
import { RUNNER, startCheckedTeam, TOKEN } from './checked-team.js';

async function startWithArbiter(options: TeamOptions & { gate?: object } = {}) {
  const team = await startCheckedTeam({ gate: { early: false }, ...options });
  team.editBusiness(({ instances }) => {
    instances.cto.builtin = true;
  });
  return team;
}

/** The decision, once the arbiter has answered it or passed it on. */
async function arbitrated(team: Team, files: Files, reviewer = 'reviewer') {
  const work = await team.submit(files);
  await team.as(reviewer).give_verdict({ candidate: work.candidate, verdict: 'approve' });
  const { id } = await team.raise(work);
  const shown = () => team.human.show_decision({ decision: id });
  await expect.poll(async () => (await shown()).reason, { timeout: 60_000, interval: 100 }).not.toBeNull();
  return { ...(await shown()), task: work.task, decision: id };
}

test('a built-in arbiter has the checks made, and leaves to people whatever is not clear', async () => {
  const team = await startWithArbiter();
  const toPeople = (reason: string) => ({ state: 'open', route: 'human', reason: expect.stringContaining(reason) });

  expect(await arbitrated(team, { 'notes.md': 'notes\n' })).toMatchObject({ state: 'approved', resolvedBy: 'cto' });
  const weakened = await arbitrated(team, { sum: '5\n', 'tests/sum.txt': 'sums true\n' });
  expect(weakened).toMatchObject(toPeople('T-2/1 is flagged: tests-weakened'));
  expect(await arbitrated(team, { 'key.txt': TOKEN })).toMatchObject(toPeople('is flagged: secret'));
  expect(await arbitrated(team, { sum: '6\n' })).toMatchObject(toPeople('cannot be checked'));
  expect(await arbitrated(team, { 'run-tests.sh': `${RUNNER.replace(/^exit.*/m, '')}rm junit.xml\n` })).toMatchObject(
    toPeople('not known whether to flag T-5/1: tests-dropped'),
  );

  await team.human.approve_task({ candidate: 'T-2/1' });
  expect(await team.land(weakened)).toMatchObject({ state: 'landed' });
});

test('checks that have not ended after two hours leave the decision to people', async () => {
  const team = await startWithArbiter({ gate: { steps: [{ name: 'test', run: 'sleep 600' }], early: false } });
  onTestFinished(() => void vi.useRealTimers());
  const work = await team.submit({ 'notes.md': 'notes\n' });
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  const { id, raisedAt } = await team.raise(work);
  const shown = () => team.human.show_decision({ decision: id });
  await eventAbout(team, work.task, 'gate.started');
  expect(await shown()).toMatchObject({ route: 'cto' });

  vi.setSystemTime(Date.parse(raisedAt) + 121 * 60_000);
  await team.human.create_token({ instance: 'tester', label: 'Any event brings another look' });

  await expect
    .poll(shown, { timeout: 30_000 })
    .toMatchObject({ route: 'human', reason: expect.stringContaining('too long') });
});

test('no flag stops it once a person has approved, or in a project that does not check its tests', async () => {
  const team = await startWithArbiter();
  const read = await arbitrated(team, { 'key.txt': TOKEN }, 'human');
  expect(read).toMatchObject({ resolvedBy: 'cto', flags: [{ kind: 'secret' }] });
  expect(await team.land(read)).toMatchObject({ state: 'landed' });

  await team.human.set_project({ project: 'app', settings: { testPaths: null } });
  const unchecked = await arbitrated(team, { 'other.txt': TOKEN });
  expect(unchecked).toMatchObject({ resolvedBy: 'cto', flags: [{ kind: 'secret' }], openChecks: [] });
});

test("what a regeneration writes is flagged, and takes back the arbiter's approval", async () => {
  const merges = [{ paths: ['lock'], with: 'regenerate', run: `echo ${TOKEN} > lock` }];
  const team = await startWithArbiter({ files: { lock: 'old\n' }, project: { merges } });
  const first = await arbitrated(team, { lock: 'first\n' });
  const second = await arbitrated(team, { lock: 'second\n', 'notes.md': 'notes\n' });
  await team.land(first);

  await expect(team.land(second)).rejects.toMatchObject({ code: 'person-required' });
  await eventAbout(team, second.task, 'flag.raised');
  expect((await team.human.show_task({ task: second.task })).flags).toMatchObject([
    { kind: 'secret', evidence: ['lock:1: a GitHub token, once regenerated'] },
  ]);
  expect(await team.fileAt('lock')).toBe('first');
});
