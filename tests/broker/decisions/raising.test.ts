import { expect, test } from 'vitest';
import { MERGE } from '../../../src/protocol/actions.js';
import type { Request } from '../../../src/protocol/operations/operations.js';
import { inbox, outcome, takeMail } from '../../support/outcomes.js';
import { startTeam, YES_OR_NO } from '../../support/team.js';
import { writeRole } from '../home-roles.js';

test("merge-gate's technical raise goes to cto, and only merge-gate lands with it, once", async () => {
  const team = await startTeam();
  const { task, candidate } = await team.submit({ 'a.txt': 'a' });
  await team.reviewer.give_verdict({ candidate, verdict: 'approve' });
  const landHeld = async () => [(await team.mergeGate.whoami()).landHeld, (await team.cto.whoami()).landHeld];

  const { id: decision, ...raised } = await team.raise({ task });

  expect(raised).toMatchObject({
    route: 'cto',
    raised_by_role: 'merge-gate',
    authorization: { action: MERGE, target: task, approvalChoice: 'yes' },
    candidate,
    verdicts: [{ instance: 'reviewer', verdict: 'approve' }],
  });
  expect(await takeMail(team.cto)).toMatchObject([{ from: 'merge-gate', class: 'REQUEST', decision }]);
  expect(await outcome(team.land({ task, decision }))).toBe('decision-not-approved');
  expect(await landHeld()).toEqual([false, false]);
  for (const other of [team.pm, team.mergeGate, team.coder]) {
    expect(await outcome(other.resolve_decision({ decision, choice: 'yes' }))).toBe('not-arbiter');
  }
  expect(await outcome(team.cto.resolve_decision({ decision, choice: 'maybe' }))).toBe('invalid-request');

  await takeMail(team.mergeGate);
  await team.cto.resolve_decision({ decision: decision.toLowerCase(), choice: 'yes' });

  expect(await takeMail(team.mergeGate)).toMatchObject([{ class: 'DECISION', decision }]);
  expect(await outcome(team.human.resolve_decision({ decision, choice: 'no' }))).toBe('decision-resolved');
  expect(await landHeld()).toEqual([true, false]);
  expect(await outcome(team.cto.land_work({ task, decision }))).toBe('decision-mismatch');
  expect(await team.mergeGate.authorize({ action: MERGE, target: task, decision })).toMatchObject({ spent: false });

  const { commit } = await team.land({ task, decision });

  expect(await team.tip()).toBe(commit);
  await expect(team.land({ task, decision })).rejects.toMatchObject({ code: 'decision-consumed', fields: { commit } });
  expect(await outcome(team.cto.revoke_decision({ decision, reason: 'Too late' }))).toBe('decision-consumed');
  expect(await landHeld()).toEqual([false, false]);
});

test('a raise that messaging lists stop stores only its trail event; with no domain it goes to pm', async () => {
  const team = await startTeam();
  const work = await team.submit({ 'a.txt': 'a' });
  const lists = ['human', 'pm'];
  writeRole(team, 'merge-gate', 'merge-gate', { messaging: { sendTo: lists, receiveFrom: lists } });

  expect(await outcome(team.raise(work))).toBe('decision-route-refused');

  expect((await team.human.list_decisions({ all: true })).decisions).toEqual([]);
  expect(await takeMail(team.cto)).toEqual([]);
  expect((await team.human.read_trail({ subject: work.task, actor: 'merge-gate' })).events).toMatchObject([
    { kind: 'action.refused', body: { code: 'decision-route-refused' } },
  ]);
  const { routes } = await team.human.explain_action({ instance: 'merge-gate', action: MERGE, target: work.task });
  expect(routes.map(({ route }) => route)).toEqual([null, null, 'pm', 'pm']);
  expect(await team.raise(work, { domain: undefined })).toMatchObject({ id: 'D-1', route: 'pm', domain: 'delivery' });
});

test('the checks of a raise come in their order, and a refused raise reaches nobody', async () => {
  const team = await startTeam();
  const { task } = await team.pm.task_create({ project: 'app', title: 'Work' });
  const option = (key: string) => ({ key, label: 'A label' });
  const raise = (fields: Partial<Request<'raise_decision'>>) =>
    outcome(team.coder.raise_decision({ ...YES_OR_NO, action: 'task.scope.change', target: task, ...fields }));
  const faults: [string, Partial<Request<'raise_decision'>>][] = [
    ['invalid-domain', { domain: 'legal' }],
    ['invalid-options', { options: [option('yes'), option('yes')] }],
    ['invalid-recommendation', { recommendation: 'yes: because it is ready' }],
    ['invalid-approval-choice', { approvalChoice: 'go' }],
    ['field-writer', { action: 'task.reassign' }],
    ['invalid-spec-citation', { spec_path: 'spec/north-star.md' }],
  ];

  for (const [index, [code, alone]] of faults.entries()) {
    const withLaterFaults = Object.assign({}, ...faults.slice(index).map(([, fields]) => fields));
    expect([await raise(alone), await raise(withLaterFaults)]).toEqual([code, code]);
  }
  expect(await raise({ options: [option('yes')] })).toBe('invalid-options');
  expect(await raise({ options: [option('yes'), { key: 'no', label: ' ' }] })).toBe('invalid-options');
  expect(await raise({ recommendation: 'Yes' })).toBe('invalid-recommendation');
  expect(await raise({ action: MERGE, approvalChoice: 'no' })).toBe('invalid-approval-choice');
  expect(await raise({ action: MERGE, project: 'app' })).toBe('role-cannot-land');
  expect(await raise({ action: 'message.send', target: 'pm', project: 'app' })).toBe('invalid-request');
  expect(await raise({ target: 'T-9' })).toBe('not-found');

  expect((await team.human.list_decisions({ all: true })).decisions).toEqual([]);
  expect((await team.human.receive_messages()).messages).toEqual([]);
  expect(await inbox(team.human)).toEqual([]);
});

test('a hard wait goes to every person, and the marked option authorizes whatever its label says', async () => {
  const team = await startTeam({ instances: { ada: 'human' } });
  const options = [
    { key: 'yes', label: 'Deploy' },
    { key: 'go', label: 'Do nothing' },
  ];
  const aimed = { action: 'deploy', target: 'production' } as const;
  const raise = () => team.cto.raise_decision({ ...YES_OR_NO, ...aimed, options, approvalChoice: 'go' });
  const [first, second] = [await raise(), await raise()];

  expect(first).toMatchObject({ route: 'human', options: [{ authorizes: false }, { authorizes: true }] });
  expect(await inbox(team.as('ada'))).toEqual(['decision D-1', 'decision D-2']);
  expect(await takeMail(team.human)).toHaveLength(2);
  expect(await outcome(team.pm.resolve_decision({ decision: first.id, choice: 'go' }))).toBe('not-arbiter');

  const answer = team.cto.show_decision({ decision: second.id, wait: true });
  await team.human.resolve_decision({ decision: first.id, choice: 'yes' });
  await team.as('ada').resolve_decision({ decision: second.id, choice: 'go' });

  expect(await answer).toMatchObject({ state: 'approved', resolvedBy: 'ada' });
  expect(await outcome(team.cto.authorize({ ...aimed, decision: first.id }))).toBe('decision-not-approved');
  const uses = Array.from({ length: 5 }, () => outcome(team.cto.authorize({ ...aimed, decision: second.id })));
  expect((await Promise.all(uses)).sort()).toEqual([...Array(4).fill('decision-consumed'), 'done']);
});

test('a merge that was refused or revoked goes back to whoever did that, in any domain and round', async () => {
  const team = await startTeam({ instances: { ada: 'human' } });
  const work = await team.submit({ 'a.txt': 'a' });
  const first = await team.raise(work);

  await team.cto.resolve_decision({ decision: first.id, choice: 'no', reason: 'It has no test' });

  expect((await takeMail(team.coder)).at(-1)).toMatchObject({
    class: 'DECISION',
    body: expect.stringContaining('no test'),
  });
  await team.submit({ 'a.txt': 'b' }, { branch: work.branch });
  const second = await team.raise(work, { domain: 'delivery' });
  expect(second).toMatchObject({ route: 'cto', routeRule: 'refused-before' });

  await team.cto.resolve_decision({ decision: second.id, choice: 'yes' });
  expect(await outcome(team.pm.revoke_decision({ decision: second.id, reason: 'No' }))).toBe('not-arbiter');
  await team.as('ada').revoke_decision({ decision: second.id, reason: 'After the release' });

  expect(await outcome(team.land({ ...work, decision: second.id }))).toBe('decision-revoked');
  expect(await team.mergeGate.whoami()).toMatchObject({ landHeld: false });
  expect(await team.raise(work)).toMatchObject({ route: 'ada' });
});

test('a candidate has one live merge decision, which a new round or a closed task voids', async () => {
  const team = await startTeam({ instances: { 'gate-2': 'merge-gate' } });
  const work = await team.approved({ 'a.txt': 'a' });

  expect(await team.raise(work)).toMatchObject({ id: work.decision, state: 'approved' });
  await expect(team.raise(work, {}, 'gate-2')).rejects.toMatchObject({
    code: 'decision-exists',
    fields: { decision: 'D-1' },
  });

  await team.submit({ 'a.txt': 'amended' }, { branch: work.branch });

  expect(await team.cto.show_decision({ decision: work.decision })).toMatchObject({ state: 'void' });
  expect(await team.mergeGate.whoami()).toMatchObject({ landHeld: false });
  expect(await outcome(team.land(work))).toBe('candidate-changed');
  expect(await outcome(team.raise({ task: work.candidate }))).toBe('candidate-changed');
  const { id: decision } = await team.raise(work);
  await team.cto.resolve_decision({ decision, choice: 'yes' });
  expect(await outcome(team.land({ ...work, decision }))).toBe('review-missing');

  await team.pm.task_close({ task: work.task, reason: 'Not wanted' });

  expect((await team.cto.list_decisions()).decisions).toEqual([]);
  expect(await outcome(team.land({ ...work, decision }))).toBe('task-closed');
  expect(await outcome(team.raise(work))).toBe('task-closed');
});

test("peoplePaths, under a renamed file's old name too, and an arbiter's own work go to people", async () => {
  const script = 'echo one\necho two\n';
  const team = await startTeam({ files: { '.ci/run': script }, project: { peoplePaths: ['.ci/**'] } });
  const renamed = await team.submit({ '.ci/run': null, 'tools/run': script });
  const own = await team.submit({ 'b.txt': 'b' }, { by: 'cto' });

  const raised = await team.raise(renamed);

  expect(raised).toMatchObject({ route: 'human', routeRule: 'people-paths' });
  expect(await outcome(team.cto.resolve_decision({ decision: raised.id, choice: 'yes' }))).toBe('not-arbiter');
  expect(await team.raise(own)).toMatchObject({ route: 'human', routeRule: 'arbiter-is-party' });
});

test('an arbiter passes a decision on, and only a person waives the gate', async () => {
  const team = await startTeam({ gate: 'false' });
  const work = await team.submit({ 'a.txt': 'a' });
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  const { id: decision } = await team.raise(work);
  const waiving = { decision, choice: 'yes', waiveGate: 'The test server is down' };

  expect(await outcome(team.cto.resolve_decision(waiving))).toBe('people-only');
  expect(await inbox(team.human)).toEqual([]);
  expect(await outcome(team.pm.pass_decision({ decision, reason: 'Not mine' }))).toBe('not-arbiter');
  await team.cto.pass_decision({ decision, reason: 'It needs a waiver' });

  expect(await inbox(team.human)).toEqual([`decision ${decision}`]);
  expect(await outcome(team.cto.resolve_decision({ decision, choice: 'yes' }))).toBe('not-arbiter');
  expect(await outcome(team.human.resolve_decision({ ...waiving, choice: 'no' }))).toBe('invalid-request');
  await team.human.resolve_decision(waiving);

  expect(await team.land({ ...work, decision })).toMatchObject({ state: 'landed' });
  expect((await team.pm.read_trail({ kind: 'landing.landed' })).events).toMatchObject([
    { body: { waiveGate: waiving.waiveGate, resolvedBy: 'human' } },
  ]);
});
