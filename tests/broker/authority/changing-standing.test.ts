import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connect, type Request } from '../../../src/protocol/client.js';
import { outcome } from '../../support/outcomes.js';
import { startTeam } from '../../support/team.js';

test('an administrator changes standing and projects, and nobody is promoted by the way', async () => {
  const team = await startTeam({ instances: { guest: 'human' } });
  const { human } = team;
  const set = (change: Omit<Request<'set_instance'>, 'instance'>) =>
    human.set_instance({ instance: 'guest', ...change });
  for (const change of [{ admin: false }, { projects: ['app'] }])
    await expect(human.set_instance({ instance: 'human', ...change })).rejects.toThrow('No administrator but human');

  team.editBusiness(({ instances }) => Object.assign(instances.guest, { limits: { projects: [] } }));
  expect(await set({ projects: null })).toMatchObject({ admin: false, projects: null });
  expect(await set({ projects: ['app'] })).toMatchObject({ admin: false, projects: ['app'] });
  expect(await set({ admin: true })).toMatchObject({ admin: true, projects: null });

  const before = readFileSync(team.home.business, 'utf8');
  for (const change of [{}, { owner: 'human' }, { back: true as const }, { admin: true, projects: ['app'] }])
    expect(await outcome(set(change)), JSON.stringify(change)).toBe('invalid-request');
  for (const change of [{ admin: true }, { owner: 'reviewer' }])
    expect(await outcome(human.set_instance({ instance: 'coder', ...change }))).toBe('invalid-request');
  expect(await outcome(set({ projects: ['nowhere'] }))).toBe('not-found');
  expect(readFileSync(team.home.business, 'utf8')).toBe(before);

  await team.as('guest').set_rule({ project: 'app', rule: { name: 'docs', paths: ['docs'] } });
  expect(await team.as('guest').set_instance({ instance: 'guest', admin: false })).toMatchObject({ admin: false });
  expect((await human.list_rules()).rules).toMatchObject([{ state: 'lapsed' }]);
});

test('a member keeps no token of an agent that is no longer theirs', async () => {
  const team = await startTeam({ instances: { guest: 'human' } });
  const { human } = team;
  await human.set_instance({ instance: 'guest', projects: ['app'] });
  const { id, token, instance } = await team.as('guest').attach_coder({ project: 'app', checkout: '/app-1' });
  expect(await human.set_instance({ instance, owner: 'guest' })).toMatchObject({ tokens: [] });
  expect(await human.set_instance({ instance, owner: 'human' })).toMatchObject({ owner: 'human', tokens: [id] });
  expect(await outcome(connect({ url: team.url, token })('whoami', {}))).toBe('invalid-token');
});

test('a group is set and removed, but not from under a rule, and is known only to those who know a member', async () => {
  const team = await startTeam({ instances: { guest: 'human', lead: 'human' } });
  const { human } = team;
  await human.add_project({ name: 'vault', gate: { steps: [], sandbox: 'none' } });
  await human.set_instance({ instance: 'guest', projects: ['app'] });
  await human.set_instance({ instance: 'lead', projects: ['vault'] });
  await human.set_group({ group: 'payments', members: ['lead', 'human', 'lead'] });
  await human.set_group({ group: 'keepers', members: ['lead'] });
  expect((await human.list_instances()).groups).toEqual({ payments: ['lead', 'human'], keepers: ['lead'] });
  expect((await team.as('guest').list_instances()).groups).toEqual({ payments: ['human'] });

  await human.set_project({ project: 'app', settings: { reviews: [{ from: ['payments'] }] } });
  await expect(human.set_group({ group: 'payments', members: null })).rejects.toThrow('projects.app.reviews');
  await expect(human.set_group({ group: 'coder', members: [] })).rejects.toThrow('has that name');
  expect(await outcome(human.set_group({ group: 'keepers', members: ['nobody'] }))).toBe('not-found');
  await human.set_group({ group: 'keepers', members: null });
  expect(await outcome(human.set_group({ group: 'keepers', members: null }))).toBe('not-found');
  const { events } = await human.read_trail({ kind: 'business.changed', newestFirst: true, limit: 1 });
  expect(events).toMatchObject([{ actor: 'human', body: { values: { groups: { payments: ['lead', 'human'] } } } }]);
});
