import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { outcome } from '../../support/outcomes.js';
import { startTeam, type Team } from '../../support/team.js';

const project = 'app';
const written = ({ home }: Team) => readFileSync(home.business, 'utf8');

test('a change is in force when it is answered, what it leaves out stays, and null brings the default back', async () => {
  const team = await startTeam({ gate: 'true', project: { peoplePaths: ['ci'], twoPerson: true } });
  await (await team.clone()).git('push', 'origin', 'main:stable');
  const work = await team.approved({ a: 'a' });
  const steps = [{ name: 'never', run: 'false' }];
  const settings = { protect: ['main', 'stable', 'next'], gate: { steps, slots: 2 }, twoPerson: null };

  const answer = await team.human.set_project({ project, settings });

  expect(answer.changed.toSorted()).toEqual(['gate.slots', 'gate.steps', 'protect', 'twoPerson']);
  expect(answer.warnings).toEqual([expect.stringContaining('next does not exist yet')]);
  expect(answer.branches).toContainEqual(expect.objectContaining({ branch: 'stable', tip: await team.tip() }));
  expect(JSON.parse(written(team)).projects.app).toMatchObject({ peoplePaths: ['ci'], gate: { sandbox: 'none' } });
  expect(await outcome(team.land(work))).toBe('gate-failed');
  expect((await team.human.set_project({ project, settings })).changed).toEqual([]);
  const { events } = await team.human.read_trail({ kind: 'business.changed', newestFirst: true, limit: 1 });
  expect(events).toMatchObject([{ actor: 'human' }]);
  await verifyHome(team.home.root);
});

test('a bad value, a misspelt key, a submodule or a person with limits changes nothing', async () => {
  const team = await startTeam({ instances: { guest: 'human' } });
  team.editBusiness((business) => Object.assign(business.instances.guest, { limits: { authority: ['deploy'] } }));
  await team.source.git('update-index', '--add', '--cacheinfo', `160000,${await team.tip()},vendor`);
  await team.source.git('commit', '--quiet', '-m', 'Add a submodule');
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'fetch', '--quiet', team.source.folder, 'main:vendored');
  const before = written(team);
  const set = (settings: object, more = {}) =>
    outcome(team.human.set_project({ project, settings: { strategy: 'squash', ...settings }, ...more }));

  for (const settings of [
    { gate: { slots: 0 } },
    { gate: { network: false } },
    { gate: null },
    { gate: { slot: null } },
    { peoplePath: null },
    { mirror: { url: 'https://user:secret@localhost/app.git' } },
  ])
    expect(await set(settings), JSON.stringify(settings)).toBe('invalid-request');
  expect(await set({}, { credential: { token: 'for-no-url' } })).toBe('invalid-request');
  expect(await set({ reviews: [{ from: ['nobody'] }] })).toBe('invalid-business');
  expect(await set({ protect: ['main', 'vendored'] })).toBe('submodule-refused');
  expect(await set({}, { project: 'lib' })).toBe('not-found');
  expect(await outcome(team.as('guest').set_project({ project, settings: { reviews: [] } }))).toBe('admin-only');
  expect(await outcome(team.as('guest').remove_project({ project }))).toBe('admin-only');

  expect(written(team)).toBe(before);
});
