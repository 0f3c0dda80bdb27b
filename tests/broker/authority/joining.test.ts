import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { connect } from '../../../src/protocol/client.js';
import { parseInvitationLink } from '../../../src/protocol/invitation-link.js';
import { tokenState } from '../../../src/protocol/token-state.js';
import { backUp } from '../../../src/upkeep/backup/back-up.js';
import { restore } from '../../../src/upkeep/backup/restore.js';
import { signIn, visit } from '../../console/visitor.js';
import { inbox, outcome } from '../../support/outcomes.js';
import { startTeam, type Team } from '../../support/team.js';

const invitationIn = ({ url }: { url: string }) => parseInvitationLink(url) ?? expect.fail(url);
const accept = (link: { url: string }) => connect(invitationIn(link))('accept_invitation', {});

/** Lets time pass for one token, by moving one of its dates into the past. */
function backdate({ home }: Team, id: string, column: 'expiresAt' | 'lastUsedAt', minutes = 1) {
  const database = new Database(home.database);
  const then = new Date(Date.now() - minutes * 60_000).toISOString();
  database.prepare(`UPDATE tokens SET ${column} = ? WHERE id = ?`).run(then, id);
  database.close();
}

async function listed({ human }: Team, id: string) {
  return (await human.list_tokens()).tokens.find((token) => token.id === id) ?? expect.fail(id);
}

test('an invitation works once, is no token, and is neither stored nor spent by a GET', async () => {
  const team = await startTeam();
  const link = await team.human.invite_person({ name: 'guest', projects: ['app'] });
  const invitation = invitationIn(link);
  const { url, home } = team;

  expect((await visit(link.url)).status).toBe(200);
  expect(await outcome(connect(invitation)('whoami', {}))).toBe('invalid-token');
  expect(await outcome(connect(invitation)('create_token', { instance: 'guest' }))).toBe('invalid-token');
  expect((await signIn(url, { token: invitation.token })).code).toBe('invalid-token');
  const remote = `${url.replace('//', `//guest:${invitation.token}@`)}/git/app.git`;
  expect((await team.source.attempt('ls-remote', remote)).ok).toBe(false);
  expect((await team.human.list_instances()).instances.at(-1)).toMatchObject({ name: 'guest', inUse: false });

  const tries = await Promise.allSettled([accept(link), accept(link), accept(link)]);
  const [made, ...others] = tries.flatMap((tried) => (tried.status === 'fulfilled' ? tried.value : []));
  expect(others).toEqual([]);
  expect(made).toMatchObject({ createdBy: 'human', expiresAt: null, invitation: false });
  const guest = connect({ url, token: made?.token ?? '' });
  expect(await guest('whoami', {})).toMatchObject({ instance: 'guest', admin: false, projects: ['app'] });
  await expect(accept(link)).rejects.toThrow('has been used or withdrawn');
  expect((await signIn(url, { invitation: invitation.token })).code).toBe('invalid-token');
  expect(await outcome(guest('accept_invitation', {}))).toBe('invalid-request');
  for (const file of [home.database, `${home.database}-wal`, home.business])
    expect(readFileSync(file).includes(invitation.token.slice(4)), file).toBe(false);
});

test('an invitation ends with its time, a newer link, a restore, and the standing of its maker', async () => {
  const team = await startTeam({ instances: { lead: 'human' } });
  const { human } = team;
  const late = await human.invite_person({ name: 'guest' });
  backdate(team, late.id, 'expiresAt');
  await expect(accept(late)).rejects.toThrow('That invitation expired');

  const replaced = await human.create_invitation({ instance: 'guest' });
  const ofLead = await team.as('lead').create_invitation({ instance: 'guest' });
  expect(await outcome(accept(replaced))).toBe('invalid-token');
  await human.set_instance({ instance: 'lead', admin: false });
  await expect(accept(ofLead)).rejects.toThrow('is no longer an administrator');
  expect(await outcome(team.as('lead').create_invitation({ instance: 'guest' }))).toBe('admin-only');

  await backUp(team.home.root, join(team.root, 'backup'));
  expect(await restore(join(team.root, 'backup'), join(team.root, 'restored'))).toMatchObject({ revoked: [ofLead.id] });

  const before = readFileSync(team.home.business, 'utf8');
  for (const [input, code] of [
    [{ name: 'GUEST' }, 'already-exists'],
    [{ name: 'researcher' }, 'already-exists'],
    [{ name: 'new', projects: ['nowhere'] }, 'not-found'],
    [{ name: 'new', projects: ['app'], admin: true }, 'invalid-request'],
    [{ name: 'new', expires: '2020-01-01' }, 'invalid-request'],
  ] satisfies [object, string][])
    expect(await outcome(human.invite_person(input)), JSON.stringify(input)).toBe(code);
  expect(await outcome(human.create_invitation({ instance: 'coder' }))).toBe('invalid-request');
  expect(readFileSync(team.home.business, 'utf8')).toBe(before);
});

test('a token expires with its sessions, and its reviews go to another', async () => {
  const team = await startTeam({ instances: { 'reviewer-2': 'reviewer' } });
  const { human, url } = team;
  const own = await human.create_token({ instance: 'human', expires: '1h' });
  const { session } = await signIn(url, { token: own.token });
  const inSession = () => visit(`${url}/v1/whoami`, session, {});
  expect((await inSession()).status).toBe(200);
  backdate(team, own.id, 'expiresAt');
  expect((await inSession()).json.error.message).toBe(`Token ${own.id} has expired.`);
  await expect(connect({ url, token: own.token })('whoami', {})).rejects.toThrow(`Token ${own.id} expired at`);

  const { id } = await human.create_token({ instance: 'reviewer', expires: '1h' });
  const { candidate } = await team.submit({ a: 'a' });
  expect(await inbox(team.as('reviewer-2'))).toEqual([]);
  backdate(team, id, 'expiresAt');
  await human.show_status();
  expect(await inbox(team.as('reviewer-2'))).toEqual([`review ${candidate}`]);
  expect(tokenState(await listed(team, id))).toBe('expired');
  const { events } = await human.read_trail({ subject: id, kind: 'token.revoked' });
  expect(events).toMatchObject([{ actor: 'landgate', body: { reason: 'It expired.' } }]);
});

test('a token shows who made it, and its use is written down once in ten minutes', async () => {
  const team = await startTeam();
  const { id, token, ...made } = await team.human.create_token({ instance: 'human' });
  expect(made).toMatchObject({ createdBy: 'human', lastUsedAt: null });
  const lastUse = async () => (await listed(team, id)).lastUsedAt;
  const { session } = await signIn(team.url, { token });

  for (const use of [
    () => connect({ url: team.url, token })('whoami', {}),
    () => visit(`${team.url}/v1/whoami`, session, {}),
  ]) {
    backdate(team, id, 'lastUsedAt', 9);
    const noted = await lastUse();
    await use();
    expect(await lastUse()).toBe(noted);
    backdate(team, id, 'lastUsedAt', 11);
    await use();
    expect(`${await lastUse()}` > `${noted}`).toBe(true);
  }
});

test("nothing that a member makes outlasts their access, and one administrator's token never expires", async () => {
  const team = await startTeam();
  const { human, url } = team;
  const { token, expiresAt } = await accept(await human.invite_person({ name: 'guest', accessUntil: '2d' }));
  const guest = connect({ url, token });
  expect(expiresAt).not.toBeNull();
  const key = await guest('create_attach_key', { project: 'app', checkout: '/app' });
  for (const made of [
    key,
    await guest('create_token', { instance: 'guest' }),
    await guest('create_token', { instance: 'guest', expires: '3w' }),
    await connect({ url, token: key.token })('attach_coder', { project: 'app', checkout: '/app-1' }),
    await accept(await guest('create_invitation', {})),
  ])
    expect(made.expiresAt).toBe(expiresAt);
  expect((await accept(await human.create_invitation({ instance: 'guest' }))).expiresAt).toBeNull();

  await human.create_token({ instance: 'human', expires: '1d' });
  await human.invite_person({ name: 'lead', admin: true });
  await expect(human.revoke_token({ id: 'K-1' })).rejects.toThrow('apart from those that expire');
});

test('an administrator who has only joined in a browser cannot be left as the last one', async () => {
  const team = await startTeam();
  const { human, url } = team;
  const invitation = parseInvitationLink((await human.invite_person({ name: 'lead', admin: true })).url)?.token ?? '';
  const { session } = await signIn(url, { invitation });

  expect.soft((await visit(`${url}/v1/remove_person`, session, { instance: 'human' })).code).toBe('invalid-request');
  expect(await outcome(human.set_instance({ instance: 'human', admin: false }))).toBe('invalid-request');
  await visit(`${url}/v1/create_token`, session, { instance: 'lead' });
  expect(await outcome(human.set_instance({ instance: 'human', admin: false }))).toBe('done');
});
