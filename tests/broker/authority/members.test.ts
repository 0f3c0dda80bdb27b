import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connect } from '../../../src/protocol/client.js';
import type { Operation } from '../../../src/protocol/operations/operation.js';
import { type OperationName, operations } from '../../../src/protocol/operations/operations.js';
import { startLaunchingTeam } from '../../agents/launching-team.js';
import { inbox, outcome, takeMail } from '../../support/outcomes.js';
import { sampleInputs } from '../../support/sample-inputs.js';
import { startTeam, type Team, YES_OR_NO } from '../../support/team.js';

const DECLARED = Object.entries(operations) as [OperationName, Operation][];

/** All that only an administrator may change. The member's own tokens and coders are left out. */
async function authorityIn({ home, human, tip }: Team) {
  const { instances, ...policy } = JSON.parse(readFileSync(home.business, 'utf8'));
  const isHis = (name: string) => instances[name].owner === 'guest' && instances[name].role === 'coder';
  const { tokens } = await human.list_tokens();
  const { decisions } = await human.list_decisions({ all: true });
  const { launching, launchable } = await human.list_runs();
  return {
    policy,
    instances: Object.entries(instances).filter(([name]) => !isHis(name)),
    tokens: tokens.flatMap(({ id, instance, revokedAt }) =>
      instance === 'guest' || isHis(instance) ? [] : [id, revokedAt],
    ),
    waived: decisions.filter(({ waiveGate }) => waiveGate),
    rules: await human.list_rules(),
    quarantined: await human.list_tests({ project: 'app', only: 'quarantined' }),
    switches: [launching, launchable],
    tip: await tip(),
  };
}

test('a member gains no authority by any operation, nor through an agent', async () => {
  const team = await startLaunchingTeam({ gate: 'true', instances: { guest: 'human', worker: 'researcher' } });
  team.program({ worker: { command: 'true' } }, { sandbox: 'none' });
  team.editBusiness(({ instances }) => Object.assign(instances.guest, { admin: false }));
  await team.human.set_rule({ project: 'app', rule: { name: 'sample', paths: ['docs'] } });
  const work = await team.submit({ a: 'a' });
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  const { id: merge } = await team.raise(work);
  const [{ id: token } = { id: '' }] = (await team.human.list_tokens({ instance: 'reviewer' })).tokens;
  await team.as('guest').add_instance({ name: 'his', role: 'coder' });
  const before = await authorityIn(team);

  const codes = new Set<string>();
  const ids = [work.task, work.candidate, merge, token, ...'LMRCG'.split('').map((letter) => `${letter}-1`)];
  for (const caller of ['guest', 'his']) {
    for (const instance of ['human', 'worker', 'reviewer']) {
      const known = {
        ...YES_OR_NO,
        project: 'app',
        branch: 'main',
        choice: 'yes',
        on: false,
        webhook: null,
        role: 'maintainer',
        instance,
      };
      for (const [name, operation] of DECLARED.filter(([, { access }]) => access !== 'read')) {
        if (instance !== 'human' && !operation.input.shape.instance) continue;
        const call = connect({ url: team.url, token: await team.tokenOf(caller) });
        for (const input of sampleInputs(operation, known, ids)) codes.add(await outcome(call(name, input)));
      }
    }
  }
  expect([...codes]).toEqual(expect.arrayContaining(['done', 'admin-only', 'people-only', 'decision-required']));

  const his = team.as('his');
  const asks = [
    ['role.add', 'boss:human'],
    ['role.add', 'helper:maintainer'],
    ['role.revoke', 'human'],
    ['role.revoke', 'reviewer'],
    ['organization.set', 'worker'],
  ] as const;
  for (const [action, target] of asks) {
    for (const raiser of [his, team.as('guest')]) {
      const { id: decision } = await raiser.raise_decision({ ...YES_OR_NO, action, target });
      expect(await outcome(team.as('guest').resolve_decision({ decision, choice: 'yes' })), target).toBe('admin-only');
    }
  }
  const { id: decision } = await his.raise_decision({ ...YES_OR_NO, action: 'role.add', target: 'second:coder' });
  await team.as('guest').resolve_decision({ decision, choice: 'yes' });
  await his.add_instance({ name: 'second', role: 'coder', decision });
  expect(await authorityIn(team)).toEqual(before);
});

test("a member reviews and decides, keeps their own agents' tokens, and waives nothing", async () => {
  const team = await startTeam({ instances: { guest: 'human' } });
  team.editBusiness(({ instances }) => {
    instances.guest.admin = false;
    instances.coder.owner = 'guest';
  });
  const guest = team.as('guest');
  const tokenOf = async (instance: string) => ({ id: (await team.human.create_token({ instance })).id });
  expect(await guest.whoami()).toMatchObject({ admin: false, projects: null });
  for (const [instance, expected] of Object.entries({
    human: 'admin-only',
    reviewer: 'admin-only',
    coder: 'done',
    guest: 'done',
  })) {
    expect(await outcome(guest.create_token({ instance })), instance).toBe(expected);
    expect(await outcome(guest.revoke_token(await tokenOf(instance))), instance).toBe(expected);
  }
  expect(new Set((await guest.list_tokens()).tokens.map(({ instance }) => instance))).toEqual(
    new Set(['guest', 'coder']),
  );

  const work = await team.submit({ a: 'a' });
  await guest.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  const { id: decision } = await team.raise(work);
  const waiver = { waiveGate: 'In a hurry' };
  expect(await outcome(guest.resolve_decision({ decision, choice: 'yes', ...waiver }))).toBe('admin-only');
  expect(await outcome(guest.approve_task({ candidate: work.candidate, ...waiver }))).toBe('admin-only');
  await guest.resolve_decision({ decision, choice: 'yes' });
  expect((await team.land({ task: work.task, decision })).state).toBe('landed');
});

test('a home always keeps an administrator', async () => {
  const team = await startTeam({ instances: { guest: 'human' } });
  const problem = async () => (await team.human.show_status()).businessProblem;
  await team.tokenOf('guest');
  team.editBusiness(({ instances }) => Object.assign(instances.guest, { admin: false }));
  const [own] = (await team.human.list_tokens({ instance: 'human' })).tokens;
  expect(await outcome(team.human.revoke_token({ id: own?.id ?? '' }))).toBe('invalid-request');

  team.editBusiness(({ instances }) => Object.assign(instances.human, { admin: false }));
  expect(await problem()).toContain('at least one person must be an administrator');
  expect((await team.human.whoami()).admin).toBe(true);

  team.editBusiness(({ instances }) => {
    for (const name of ['human', 'guest'])
      instances[name] = { role: 'human', limits: { authority: ['review.verdict'] } };
  });
  expect(await problem(), 'a file in which all have limits.authority, as format 1 allowed').toBeNull();
  const { checks } = await team.human.check_health();
  expect(checks.find(({ name }) => name === 'people')).toMatchObject({ state: 'warning' });
});

test("an agent's failed run is told to its owner alone", async () => {
  const team = await startLaunchingTeam({ instances: { guest: 'human', worker: 'researcher' } });
  team.program({ worker: { command: 'false', owner: 'guest', wake: true } }, { sandbox: 'none' });
  await team.human.send_message({ to: 'worker', class: 'REQUEST', body: 'Go' });
  const { messages } = await team.as('guest').receive_messages({ wait: true });
  expect(messages[0]?.body).toContain('a run of worker, failed');
  expect(await takeMail(team.human)).toEqual([]);
});

test("a member's coder takes the name of no role and no former instance", async () => {
  const team = await startTeam({ instances: { guest: 'human', gone: 'coder', unused: 'coder' } });
  await team.human.set_instance({ instance: 'guest', projects: ['app'] });
  await team.tokenOf('gone');
  await team.human.send_message({ to: 'unused', class: 'REQUEST', body: 'Of another project' });
  team.editBusiness(({ instances }) => {
    for (const name of ['gone', 'unused', 'tester']) delete instances[name];
  });
  for (const name of ['gone', 'unused', 'tester'])
    expect.soft(await outcome(team.as('guest').add_instance({ name, role: 'coder' })), name).toBe('already-exists');
  expect(await outcome(team.human.add_instance({ name: 'gone', role: 'coder' }))).toBe('done');
});

test("a member's agent approves no more than the member could", async () => {
  const team = await startTeam({ instances: { guest: 'human' }, files: { 'spec/north-star.md': 'Aim\n' } });
  const { human, cto } = team;
  const guest = team.as('guest');
  await human.set_instance({ instance: 'guest', admin: false });
  await human.set_instance({ instance: 'cto', owner: 'guest' });
  const { spec_path, spec_commit } = await human.read_spec({ project: 'app' });
  await human.confirm_spec({ project: 'app', spec_commit });
  const cited = { ...YES_OR_NO, project: 'app', spec_path, spec_commit, domain: 'technical' } as const;

  const { id: decision, route } = await guest.raise_decision({ ...cited, action: 'role.revoke', target: 'reviewer' });
  expect(route).toBe('cto');
  expect(await outcome(cto.resolve_decision({ decision, choice: 'yes' }))).toBe('admin-only');
  expect(await inbox(human)).toContain(`decision ${decision}`);
  const within = await team.coder.raise_decision({ ...cited, action: 'role.end', target: 'cto' });
  expect(await outcome(cto.resolve_decision({ decision: within.id, choice: 'yes' }))).toBe('done');
});
