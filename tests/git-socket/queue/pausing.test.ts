import { expect, test, vi } from 'vitest';
import { landFront } from '../../../src/git-socket/landing/under-lock.js';
import { startTeam } from '../../support/team.js';
import { endsOf, enqueue, landedTasks, MAIN, until } from './steered-gate.js';

vi.mock('../../../src/git-socket/landing/under-lock.js', { spy: true });

test('a pause covers a pattern, branches made later too, and lets through only what a person names', async () => {
  const team = await startTeam({ project: { protect: ['main', 'release/*'] } });
  const { human, coder } = team;
  const [releases, release] = [
    { project: 'app', branch: 'release/*' },
    { project: 'app', branch: 'release/1' },
  ];
  await expect(human.pause_branch({ ...releases, branch: 'hotfix/*' })).rejects.toMatchObject({
    code: 'not-protected',
  });
  expect(await human.pause_branch({ ...releases, reason: 'Audit' })).toMatchObject({ paused: true, covers: [] });
  await human.create_branch({ ...release, commit: 'main' });
  const into = 'release/1';
  const feature = await team.approved({ feature: 'f' }, { into });
  const stacked = await team.approved({ more: 'm' }, { into, from: feature.commit });
  const fix = await team.approved({ fix: 'f' }, { into });
  const landings = await enqueue(team, [feature, stacked, fix]);
  const onMain = await team.approved({ a: 'a' });
  const exempt = ({ task }: { task: string }, by = human) => by.exempt_task({ task, reason: 'Outage' });
  await expect(exempt(onMain)).rejects.toThrow('main of app is not paused');
  await team.land(onMain);

  await expect(exempt(fix, coder)).rejects.toMatchObject({ code: 'people-only' });
  await expect(exempt(stacked)).rejects.toMatchObject({ code: 'base-not-landed' });
  await expect(human.resume_branch(release)).rejects.toThrow('is paused as a part of release/*');
  await team.restart();
  await exempt(fix);
  expect(await endsOf(team, landings.slice(2))).toEqual(['landed']);
  expect(await landedTasks(team, into)).toEqual([fix.task]);
  expect((await coder.show_task({ task: feature.task })).reason).toBe('human paused release/*: “Audit”.');

  const late = await team.approved({ late: 'l' }, { into });
  await exempt(late);
  await human.pause_branch({ ...release, reason: 'Signing' });
  expect((await coder.show_task({ task: late.task })).reason).toBe('human paused release/1: “Signing”.');
  expect((await coder.show_queue()).projects[0]?.branches[1]?.pauses).toMatchObject([
    {
      pattern: 'release/*',
      by: 'human',
      reason: 'Audit',
      exempt: [{ task: late.task, by: 'human', reason: 'Outage' }],
    },
    { pattern: 'release/1', exempt: [] },
  ]);
  expect(await human.resume_branch(releases)).toMatchObject({ paused: false, covers: [into] });
  expect(await endsOf(team, landings)).toEqual(['landed', 'landed', 'landed']);
});

test('a pause that comes after the queue has chosen to land still stops the landing', async () => {
  const team = await startTeam();
  const [work, tip] = [await team.approved({ a: 'a' }), await team.tip()];
  vi.mocked(landFront)
    .mockClear()
    .mockImplementationOnce(async (...given) => {
      await team.human.pause_branch(MAIN);
      return landFront(...given);
    });

  const landings = await enqueue(team, [work]);
  await until(() => expect(landFront).toHaveResolved());

  expect(await team.tip()).toBe(tip);
  await team.human.resume_branch(MAIN);
  expect(await endsOf(team, landings)).toEqual(['landed']);
});
