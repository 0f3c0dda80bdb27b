import { readFileSync, writeFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { type OperationName, operations } from '../../src/protocol/operations/operations.js';
import { startTeam } from '../support/team.js';

const OWN = { project: 'app', checkout: '/src/app' };

async function startKeyed(options: Parameters<typeof startTeam>[0] = {}) {
  const team = await startTeam({ ...options, instances: { lead: 'human' } });
  const as = (token: string) => connect({ url: team.url, token });
  const lead = as(await team.tokenOf('lead'));
  const key = await lead('create_attach_key', OWN);
  const attach = (checkout: string, name?: string) => as(key.token)('attach_coder', { project: 'app', checkout, name });
  const editInstance = (name: string, settings: object | undefined) => {
    const business = JSON.parse(readFileSync(team.home.business, 'utf8'));
    business.instances[name] = settings;
    writeFileSync(team.home.business, JSON.stringify(business));
  };
  return { team, as, lead, key, attach, editInstance };
}

test('an attach key calls no other operation, reads no repository, and serves no other project', async () => {
  const { team, as, key } = await startKeyed();
  await team.human.add_project({ name: 'second', gate: { steps: [], sandbox: 'none' } });

  for (const name of Object.keys(operations).filter((one) => !['attach_coder', 'detach_checkout'].includes(one)))
    await expect(as(key.token)(name as OperationName, {}), name).rejects.toMatchObject({ code: 'invalid-token' });
  const headers = { authorization: `Bearer ${key.token}` };
  expect((await fetch(`${team.url}/git/app.git/info/refs?service=git-upload-pack`, { headers })).status).toBe(401);
  await expect(as(key.token)('attach_coder', { ...OWN, project: 'second' })).rejects.toMatchObject({
    code: 'people-only',
  });
});

test('it makes only coders whose names nobody has had, and no more than its limit', async () => {
  const { team, lead, key, attach, editInstance } = await startKeyed();
  expect(await attach('/src/app 1')).toMatchObject({ instance: 'app-1', owner: 'lead' });
  editInstance('app-1', undefined);

  expect(await attach('/src/app 1')).toMatchObject({ instance: 'app-1-2' });
  for (const name of ['CTO', 'maintainer', 'app-1'])
    await expect(attach('/src/x', name)).rejects.toMatchObject({ code: 'already-exists' });
  expect(await lead('create_attach_key', { ...OWN, held: key.token })).toMatchObject({ id: key.id, codersLeft: 198 });

  const database = new Database(team.home.database);
  database.prepare('UPDATE tokens SET codersLeft = 1 WHERE id = ?').run(key.id);
  database.close();
  await attach('/src/last');
  await expect(attach('/src/more')).rejects.toMatchObject({ code: 'limit-exceeded' });
  expect(await lead('create_attach_key', { ...OWN, held: key.token })).toMatchObject({ codersLeft: 200 });
});

test('a coder holds no more than its owner, and the key and the coder end with the owner', async () => {
  const { team, as, attach, editInstance } = await startKeyed();
  const coder = as((await attach('/src/app-1')).token);

  editInstance('lead', { role: 'human', limits: { authority: ['git.push.working'] } });
  expect(await coder('whoami', {})).toMatchObject({ withinRole: ['git.push.working'], crossRole: [] });
  await expect(attach('/src/app-2')).rejects.toMatchObject({ code: 'decision-required' });

  await team.human.revoke_instance({ instance: 'lead' });
  await expect(coder('whoami', {})).rejects.toMatchObject({ code: 'invalid-token' });
  await expect(attach('/src/app-2')).rejects.toMatchObject({ code: 'invalid-token' });
});

test("with twoPerson, an owner does not approve their agent's work", async () => {
  const { team, lead, editInstance } = await startKeyed({ project: { twoPerson: true } });
  editInstance('coder', { role: 'coder', owner: 'lead' });
  const { candidate } = await team.submit({ a: 'a' });

  await expect(lead('give_verdict', { candidate, verdict: 'approve' })).rejects.toMatchObject({ code: 'self-review' });
  await expect(lead('approve_task', { candidate })).rejects.toMatchObject({ code: expect.stringMatching(/^self-/) });
  await team.human.approve_task({ candidate });
});
