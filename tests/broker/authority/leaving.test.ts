import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test, vi } from 'vitest';
import { connect } from '../../../src/protocol/client.js';
import { parseInvitationLink } from '../../../src/protocol/invitation-link.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { HOLDS, startLaunchingTeam } from '../../agents/launching-team.js';
import { signIn, visit } from '../../console/visitor.js';
import { inbox, outcome } from '../../support/outcomes.js';
import { startTeam, type Team, YES_OR_NO } from '../../support/team.js';

const PEOPLE = { lead: 'human', 'lead-2': 'human' };

function messagesTo({ home }: Team, ...names: string[]) {
  const database = new Database(home.database, { readonly: true });
  const sql = 'SELECT count(*) FROM messages WHERE recipient IN (SELECT value FROM json_each(?))';
  const count = database.prepare(sql).pluck().get(JSON.stringify(names));
  database.close();
  return count;
}

test('one call ends all the access of a person and their agents, and lists the tokens that they made', async () => {
  const team = await startLaunchingTeam({ instances: { ...PEOPLE, worker: 'researcher' } });
  const { human, url } = team;
  const lead = team.as('lead');
  team.program({ worker: { command: HOLDS, owner: 'lead' } }, { sandbox: 'none' });
  const { run } = await team.hold('worker');
  const key = await lead.create_attach_key({ project: 'app', checkout: '/app' });
  const coder = await lead.attach_coder({ project: 'app', checkout: '/app-1' });
  const { session } = await signIn(url, { token: await team.tokenOf('lead') });
  const invitation = parseInvitationLink((await lead.invite_person({ name: 'guest', admin: true })).url);
  const forRunner = await lead.create_token({ instance: 'runner' });
  await lead.set_rule({ project: 'app', rule: { name: 'docs', paths: ['docs'] } });

  const left = await human.remove_person({ instance: 'lead', reason: 'Moved on' });

  expect(left).toMatchObject({ agents: ['worker', 'app-1'], madeForOthers: [{ id: forRunner.id }] });
  const as = (token = '') => connect({ url, token });
  for (const attempt of [
    () => lead.whoami(),
    () => as(coder.token)('whoami', {}),
    () => as(key.token)('attach_coder', { project: 'app', checkout: '/app-2' }),
    () => as(invitation?.token)('accept_invitation', {}),
  ])
    expect(await outcome(attempt())).toBe('invalid-token');
  expect((await visit(`${url}/v1/whoami`, session, {})).code).toBe('invalid-token');
  expect(await human.show_run({ run, wait: true })).toMatchObject({ state: 'ended' });
  expect((await human.list_rules()).rules).toMatchObject([{ state: 'lapsed' }]);
  expect(await outcome(as(forRunner.token)('whoami', {}))).toBe('done');

  await human.set_launching({ on: true, instance: 'worker' });
  for (const attempt of [
    () => human.create_token({ instance: 'lead' }),
    () => human.create_token({ instance: 'app-1' }),
    () => human.create_invitation({ instance: 'lead' }),
    () => human.launch({ instance: 'worker' }),
    () => human.send_message({ to: 'lead', class: 'REQUEST', body: 'Hello' }),
    () => human.task_create({ project: 'app', title: 'More', assignee: 'lead' }),
    () => human.set_group({ group: 'payments', members: ['lead'] }),
    () => human.set_instance({ instance: 'coder', owner: 'lead' }),
    () => human.set_instance({ instance: 'lead', admin: true }),
  ])
    await expect(attempt()).rejects.toThrow('has left');
  expect((await human.list_runs()).launchable).toEqual([]);
  expect(await outcome(human.invite_person({ name: 'lead' }))).toBe('already-exists');
  expect(await human.remove_person({ instance: 'lead' })).toMatchObject({ tokens: [], madeForOthers: [{}] });

  expect(await human.set_instance({ instance: 'lead', back: true })).toMatchObject({ left: false, admin: false });
  expect(await outcome(lead.whoami()), 'the old token stays ended').toBe('invalid-token');
  await verifyHome(team.home.root);
});

test('their work is handed on, their approvals lapse, and they are neither told nor waited on', async () => {
  const team = await startTeam({ instances: PEOPLE, project: { reviews: [{ from: ['lead', 'lead-2'] }] } });
  const { human } = team;
  const [lead, second] = [team.as('lead'), team.as('lead-2')];
  await human.set_instance({ instance: 'coder', owner: 'lead' });
  await human.set_group({ group: 'payments', members: ['lead', 'lead-2'] });
  team.editBusiness((business) => Object.assign(business, { arbiters: { technical: 'lead' } }));
  await team.tokenOf('lead');
  const asked = await team.submit({ a: 'a' });
  const [approved, opposed] = [await team.submit({ b: 'b' }), await team.submit({ c: 'c' }, { by: 'maintainer' })];
  await lead.give_verdict({ candidate: approved.candidate, verdict: 'approve' });
  const { id: decision } = await team.raise(approved);
  await lead.resolve_decision({ decision, choice: 'yes' });
  await lead.give_verdict({ candidate: opposed.candidate, verdict: 'changes', reason: 'No' });
  const { task: own } = await human.task_create({ project: 'app', title: 'Plan', assignee: 'lead' });
  const question = { ...YES_OR_NO, action: 'task.priority.change', target: own, domain: 'technical' } as const;
  const routed = await team.pm.raise_decision(question);
  expect(routed.route).toBe('lead');
  await team.tokenOf('lead-2');

  expect(await human.remove_person({ instance: 'lead', to: 'lead-2' })).toMatchObject({
    tasks: [asked.task, approved.task, own],
    tasksLeft: [],
    reviews: [asked.candidate],
    objections: [opposed.task],
  });

  const toldBefore = messagesTo(team, 'lead', 'coder');
  const notices = join(team.root, 'notices');
  const notify = { command: `echo "$LANDGATE_PERSON" >> ${notices}` };
  team.editBusiness((business) => Object.assign(business, { notify }));
  expect(await outcome(team.land({ task: approved.task, decision }))).not.toBe('done');
  expect(await inbox(second)).toEqual(expect.arrayContaining([`review ${asked.candidate}`, `decision ${routed.id}`]));
  expect((await human.list_instances()).groups).toEqual({ payments: ['lead-2'] });
  await team.submit({ a: 'again' }, { by: 'lead-2', branch: asked.branch });
  await second.give_verdict({ candidate: approved.candidate, verdict: 'approve' });
  expect((await team.pm.raise_decision({ ...question, target: asked.task })).route).toBe('human');
  await human.dismiss_verdict({ task: opposed.task, reviewer: 'lead', reason: 'They have left' });
  await human.revoke_instance({ instance: 'lead-2' });
  await team.submit({ d: 'd' }, { by: 'maintainer' });
  for (const { waitingOn } of (await human.list_tasks()).tasks) expect(waitingOn).not.toContain('lead');
  expect(messagesTo(team, 'lead', 'coder')).toBe(toldBefore);
  const told = () => (existsSync(notices) ? readFileSync(notices, 'utf8').split('\n') : []);
  await vi.waitUntil(() => told().includes('lead-2'), { timeout: 60_000 });
  expect(told()).not.toContain('lead');
  await verifyHome(team.home.root);
});

test('a removal that cannot be carried out changes nothing, and one by hand ends the tokens too', async () => {
  const team = await startTeam({ instances: PEOPLE, solo: true });
  const { human } = team;
  const lead = team.as('lead');
  await human.task_create({ project: 'app', title: 'Plan', assignee: 'lead' });
  await human.set_instance({ instance: 'lead-2', projects: [] });
  await human.set_instance({ instance: 'coder', owner: 'lead' });
  await team.coder.whoami();
  for (const [input, message] of [
    [{ instance: 'human' }, 'cannot remove yourself'],
    [{ instance: 'coder' }, 'is an agent'],
    [{ instance: 'lead', to: 'coder' }, 'is leaving'],
    [{ instance: 'lead', to: 'lead-2' }, 'cannot see app'],
  ] as const)
    await expect(human.remove_person(input)).rejects.toThrow(message);
  await human.set_instance({ instance: 'merge-gate', owner: 'lead' });
  await expect(human.remove_person({ instance: 'lead' })).rejects.toThrow('which is built in');
  await human.set_instance({ instance: 'merge-gate', owner: null });

  const brief = connect({ url: team.url, ...(await human.create_token({ instance: 'lead', expires: '1h' })) });
  await expect(brief('remove_person', { instance: 'human' })).rejects.toThrow('apart from those that expire');
  expect([await outcome(lead.whoami()), await outcome(human.whoami())]).toEqual(['done', 'done']);

  for (const left of [true, false]) {
    team.editBusiness(({ instances }) => Object.assign(instances.lead, { left }));
    expect([await outcome(lead.whoami()), await outcome(team.coder.whoami())]).not.toContain('done');
  }
});
