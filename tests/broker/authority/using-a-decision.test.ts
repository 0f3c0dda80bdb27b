import { expect, test } from 'vitest';
import {
  authorize,
  checkAuthority,
  exercise,
  normalizeTarget,
  type Use,
} from '../../../src/broker/authority/authority.js';
import { revokeAndTell } from '../../../src/broker/decisions/answer-decision.js';
import { decisionById } from '../../../src/broker/decisions/decisions.js';
import { noLockNeeded } from '../../../src/broker/decisions/decision-lock.js';
import { type Action, MERGE } from '../../../src/protocol/actions.js';
import { openRecord, refusalOf } from '../record-rig.js';

const DEPLOY: Use = { action: 'deploy', target: 'production', decision: 'D-1' };
const RESCOPE: Use = { action: 'task.scope.change', target: 'T-1', decision: 'D-1' };

test('an action within the role is done at once, is recorded, and spends no decision that comes with it', () => {
  const { broker, who, raise, resolve, events } = openRecord();
  resolve('human', raise('coder', 'deploy', 'production').id);

  const use: Use = { action: 'message.send', target: 'pm', decision: 'D-1' };
  expect(exercise(broker, who('coder'), use, { note: 'more' })).toEqual({ classification: 'within' });

  expect(events('action').map(({ kind, actor, subject, body }) => [kind, actor, subject, body])).toEqual([
    ['action.allowed', 'coder', 'pm', { action: 'message.send', target: 'pm', classification: 'within', note: 'more' }],
  ]);
  expect(decisionById(broker, 'D-1').state).toBe('approved');
});

test('a cross action needs a decision that is approved, and is for this raiser, action and target, once', () => {
  const { broker, who, submit, raise, resolve, events } = openRecord();
  const attempt = (more: Partial<Use> = {}, by = 'coder') =>
    refusalOf(() => exercise(broker, who(by), { ...RESCOPE, ...more }));
  submit();

  expect(attempt({ decision: undefined })).toEqual({
    code: 'decision-required',
    message: 'task.scope.change is cross-role for coder. It needs an approved decision.',
    next: 'Raise one: landgate decision raise task.scope.change T-1',
  });
  expect(attempt()).toMatchObject({ code: 'decision-required', message: 'There is no decision D-1.' });
  raise('coder', 'task.scope.change', 'T-1');
  expect(attempt()?.code).toBe('decision-not-approved');
  resolve('cto', 'D-1');
  expect(attempt({}, 'maintainer')?.code).toBe('decision-mismatch');
  expect(attempt({ target: 'T-2' })?.code).toBe('decision-mismatch');
  expect(attempt({ action: 'deploy' })?.code).toBe('decision-mismatch');
  expect(attempt({ action: 'task.close' })?.code).toBe('field-writer');

  expect(attempt()).toBeUndefined();

  expect(events('action.allowed').at(-1)?.body).toMatchObject({ classification: 'cross', decision: 'D-1' });
  expect(attempt()).toMatchObject({ code: 'decision-consumed', message: 'D-1 has been used.' });
});

test('a refused or revoked decision allows nothing, and says why', () => {
  const { broker, who, raise, resolve } = openRecord();
  resolve('ada', raise('coder', 'deploy', 'production').id, 'no', 'Not today');
  resolve('ada', raise('coder', 'deploy', 'production').id);
  revokeAndTell(noLockNeeded(broker, decisionById(broker, 'D-2')), who('human'), {
    decision: 'D-2',
    reason: 'An outage',
  });

  expect(refusalOf(() => authorize(broker, who('coder'), DEPLOY))).toMatchObject({
    code: 'decision-not-approved',
    message: 'ada answered D-1 with no: Not today',
  });
  expect(refusalOf(() => authorize(broker, who('coder'), { ...DEPLOY, decision: 'D-2' }))).toMatchObject({
    code: 'decision-revoked',
    message: 'human revoked D-2: An outage',
  });
});

test.each<Action>(['deploy', 'spend', 'publish', 'external.contact', 'credential.use', 'data.delete'])(
  'authorize succeeds once for %s, and at once for a person',
  (action) => {
    const { broker, who, raise, resolve, events } = openRecord();
    const use = { ...DEPLOY, action };
    resolve('human', raise('cto', action, 'production').id);

    expect(authorize(broker, who('cto'), use)).toEqual({ allowed: true, classification: 'gated', spent: true });
    expect(refusalOf(() => authorize(broker, who('cto'), use))?.code).toBe('decision-consumed');
    expect(authorize(broker, who('ada'), use)).toEqual({ allowed: true, classification: 'within', spent: false });
    expect(events('action.allowed').map(({ actor }) => actor)).toEqual(['cto', 'ada']);
  },
);

test.each<[string, Action, string, string]>([
  ['merge-gate', MERGE, 't-1', 'cross'],
  ['coder', 'task.scope.change', 't-1', 'cross'],
  ['coder', 'role.add', 'second:coder', 'gated'],
  ['coder', 'prd.approve', 'app', 'gated'],
])('authorize only checks when %s asks for %s', (by, action, target, classification) => {
  const { broker, who, submit, raise, resolve } = openRecord();
  submit();
  resolve('human', raise(by, action, target).id);

  const answer = authorize(broker, who(by), { action, target, decision: 'D-1' });

  expect(answer).toEqual({ allowed: true, classification, spent: false });
  expect(decisionById(broker, 'D-1').state).toBe('approved');
});

test('no decision stands in for the grant to land', () => {
  const { broker, who, submit, raise, resolve, change } = openRecord();
  submit();
  resolve('cto', raise('merge-gate', MERGE, 'T-1').id);
  change({ instances: { 'merge-gate': { role: 'merge-gate', limits: { authority: [] } } } });

  expect(refusalOf(() => authorize(broker, who('merge-gate'), { ...RESCOPE, action: MERGE }))?.code).toBe(
    'role-cannot-land',
  );
});

test("an arbiter's yes does not cover what has since become a hard wait", () => {
  const { broker, who, raise, resolve, change } = openRecord();
  const use: Use = { action: 'role.revoke', target: 'tester', decision: 'D-1' };
  resolve('cto', raise('chief-of-staff', 'role.revoke', 'tester').id);
  expect(checkAuthority(broker, who('chief-of-staff'), use).decision?.id).toBe('D-1');

  change({ instances: { tester: { role: 'assistant' } } });

  expect(refusalOf(() => checkAuthority(broker, who('chief-of-staff'), use))).toMatchObject({
    code: 'person-required',
    message: 'role.revoke on tester needs a person, and D-1 had none.',
  });
});

test.each<[Action, string, string]>([
  ['task.close', 't-1', 'T-1'],
  ['review.verdict', 't-1/2', 'T-1/2'],
  ['gate.report', 'g-3', 'G-3'],
  ['deploy', 'r-2', 'r-2'],
  ['message.send', 'm-1', 'm-1'],
])('for %s, the target %s is read as %s', (action, target, read) => {
  expect(normalizeTarget({ action, target })).toEqual({ action, target: read });
});

test('a target is one shell word in the command that a refusal suggests', () => {
  const { broker, who } = openRecord();

  expect(refusalOf(() => authorize(broker, who('pm'), { action: 'spend', target: "$5 on Ada's plan" }))?.next).toBe(
    "Raise one: landgate decision raise spend '$5 on Ada'\\''s plan'",
  );
  expect(refusalOf(() => authorize(broker, who('pm'), { action: 'spend', target: 'five; ten' }))?.next).toBe(
    "Raise one: landgate decision raise spend 'five; ten'",
  );
});

test('a decision that is marked as lapsed allows nothing, also before it is voided', () => {
  const { broker, who, raise, resolve } = openRecord();
  resolve('ada', raise('coder', 'deploy', 'production').id);

  broker.run('UPDATE decisions SET lapsed = 1');

  expect(refusalOf(() => authorize(broker, who('coder'), DEPLOY))?.message).toContain('D-1 has lapsed');
});
