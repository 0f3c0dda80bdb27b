import { expect, test } from 'vitest';
import { outcome } from '../../support/outcomes.js';
import { startTeam, YES_OR_NO } from '../../support/team.js';

test("a person with limits changes no other person's tokens, and makes none that reaches past the limits", async () => {
  const team = await startTeam({ instances: { guest: 'human', other: 'human' } });
  const limit = (...authority: string[]) =>
    team.editBusiness(({ instances }) => Object.assign(instances.guest, { limits: { authority } }));
  const guest = team.as('guest');
  const tokenOf = async (instance: string) => ({ id: (await team.human.create_token({ instance })).id });
  limit('review.verdict', 'message.send');

  for (const instance of ['human', 'other', 'coder', 'merge-gate']) {
    expect(await outcome(guest.create_token({ instance })), instance).toBe('admin-only');
    expect(await outcome(guest.revoke_token(await tokenOf(instance))), instance).toBe('admin-only');
  }
  expect(await outcome(guest.remove_tag({ project: 'app', tag: 'v1', reason: 'No' }))).toBe('admin-only');
  expect(await outcome(guest.create_token({ instance: 'reviewer' }))).toBe('done');
  expect(await outcome(guest.revoke_token({ id: (await guest.create_token({ instance: 'guest' })).id }))).toBe('done');

  const { id: decision } = await guest.raise_decision({ ...YES_OR_NO, action: 'role.revoke', target: 'human' });
  await guest.resolve_decision({ decision, choice: 'yes' });
  expect(await outcome(guest.revoke_instance({ instance: 'human', decision }))).toBe('admin-only');

  limit('role.revoke');
  expect(await outcome(guest.revoke_token(await tokenOf('coder')))).toBe('done');
  expect(await outcome(guest.revoke_token(await tokenOf('other')))).toBe('admin-only');
  expect(await outcome(guest.revoke_instance({ instance: 'other' }))).toBe('admin-only');
  expect(await outcome(team.as('other').revoke_token(await tokenOf('human')))).toBe('done');
});
