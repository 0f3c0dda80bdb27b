import { expect, test } from 'vitest';
import { settingsFor } from '../../../src/protocol/settings/branch-settings.js';
import { projectSettings } from '../../../src/protocol/settings/project-settings.js';
import { unmatchedPatterns } from '../../../src/upkeep/health/unmatched-patterns.js';
import { readBusiness } from '../../../src/broker/settings/business-file.js';
import { until } from '../../git-socket/queue/steered-gate.js';
import { startTeam } from '../../support/team.js';

test('each setting comes from the closest pattern that states it, and a gate keeps the fields that it leaves out', () => {
  const project = projectSettings.parse({
    strategy: 'squash',
    gate: { steps: [{ name: 'own', run: 'true' }], sandbox: 'none', batch: 4 },
    branches: {
      'release/1': { reviews: [] },
      'release/1*': { reviews: [{ from: ['cto'] }], gate: { retries: 2 } },
      'release/*': { reviews: [{ from: ['human'] }], strategy: 'merge', gate: { steps: [] } },
      '*/legacy*': { reviews: [{ from: ['pm'] }] },
      '*legacy/*': { reviews: [{ from: ['coder'] }] },
    },
  });

  expect(settingsFor(project, 'main')).toMatchObject({ strategy: 'squash', gate: project.gate });
  expect(settingsFor(project, 'release/2/lts')).toMatchObject({
    reviews: [{ from: ['human'] }],
    gate: { steps: [], sandbox: 'none', batch: 4 },
  });
  expect(settingsFor(project, 'release/1')).toMatchObject({
    reviews: [],
    strategy: 'merge',
    gate: { steps: [{ name: 'own' }], retries: 2 },
  });
  expect(settingsFor(project, 'legacy/legacy').reviews).toMatchObject([{ from: ['coder'] }]);
});

test('a release branch lands by its own reviews, gate and strategy, and bad settings for it are named', async () => {
  const steps = [{ name: 'notes', run: 'test -f NOTES' }];
  const release = { reviews: [{ from: ['reviewer'], count: 2 }], strategy: 'squash', gate: { steps, early: true } };
  const team = await startTeam({ project: { protect: ['main', 'release/*'], branches: { 'release/*': release } } });
  const { human } = team;
  await human.create_branch({ project: 'app', branch: 'release/1', commit: 'main' });
  const parents = async (branch: string) => (await team.bare.git('log', '-1', '--format=%P', branch)).split(' ');

  expect(await team.land(await team.approved({ a: 'a' }))).toMatchObject({ state: 'landed', gateRun: null });
  expect(await parents('main')).toHaveLength(2);
  const bare = await team.approved({ b: 'b' }, { into: 'release/1' });
  await until(async () =>
    expect((await human.show_task({ task: bare.task })).gate).toMatchObject({ failedStep: 'notes' }),
  );
  await expect(team.land(bare)).rejects.toMatchObject({ code: 'review-missing' });
  await human.give_verdict({ candidate: bare.candidate, verdict: 'approve' });
  await expect(team.land(bare)).rejects.toMatchObject({ code: 'gate-failed' });
  const noted = await team.approved({ NOTES: 'b' }, { into: 'release/1' });
  await human.give_verdict({ candidate: noted.candidate, verdict: 'approve' });
  expect(await team.land(noted)).toMatchObject({ state: 'landed', gateRun: expect.any(String) });
  expect(await parents('release/1')).toHaveLength(1);

  expect((await team.coder.show_branch({ project: 'app', branch: 'release/1' })).settings).toEqual(
    expect.arrayContaining([
      { setting: 'reviews', pattern: 'release/*', lines: ['2 from reviewer'] },
      { setting: 'gate', pattern: 'release/*', lines: ['step notes', 'no sandbox'] },
      { setting: 'autoLand', pattern: null, lines: [] },
    ]),
  );

  const set = (own: object, pattern = 'release/*') =>
    human.set_project({ project: 'app', settings: { branches: { [pattern]: own } } });
  await expect(set({ gate: { network: false } })).rejects.toThrow('branches.release/*.gate.network: only the sandbox');
  await expect(set({ gate: { slots: 2 } })).rejects.toThrow('gate.slots: all branches share this');
  await expect(set({ reviews: [{ from: ['nobody'] }] })).rejects.toThrow('release/*.reviews: there is no role');
  await expect(set({ review: null })).rejects.toThrow('There is no setting branches.release/*.review');
  await set({ gate: { steps: [{ ...steps[0], paths: ['nowhere'] }] } }, 'releases/*');
  expect(await unmatchedPatterns(team.home, readBusiness(team.home))).toEqual([
    'projects.app.branches.releases/*.gate.steps.0.paths: nowhere matches nothing on a protected tip.',
    'projects.app.branches: releases/* matches no branch that is protected.',
  ]);
});
