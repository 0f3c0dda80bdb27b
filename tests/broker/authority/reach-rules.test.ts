import { expect, test } from 'vitest';
import { classify, isAdministrator, requireAdministrator } from '../../../src/broker/authority/classify.js';
import { instanceNamed } from '../../../src/broker/settings/business.js';
import type { Action } from '../../../src/protocol/actions.js';
import { businessWith, refusalOf } from '../record-rig.js';

const OVER_INSTANCES: Action[] = ['role.launch', 'role.end', 'role.revoke', 'organization.set'];

const business = businessWith({
  instances: {
    member: { role: 'human', admin: false },
    trusted: { role: 'human', limits: { authority: ['role.end'] } },
    blinkered: { role: 'human', limits: { projects: [] } },
    narrow: { role: 'chief-of-staff', limits: { projects: [] } },
    'members-coder': { role: 'coder', owner: 'member' },
    'members-chief': { role: 'chief-of-staff', owner: 'member' },
    'adas-chief': { role: 'chief-of-staff', owner: 'ada' },
  },
});
const who = (name: string) => instanceNamed(business, name);
const standing = (name: string, action: Action, target: string) => classify(who(name), { action, target }, business);

test.each(OVER_INSTANCES)("a member's %s reaches their own agents, and nobody else's", (action) => {
  expect(standing('member', action, 'members-coder').rule).toBe('within-role');
  expect(standing('member', action, 'coder')).toEqual({
    classification: 'gated',
    rule: 'member',
    reason: 'member is a member, and does not own coder.',
  });
});

test.each<[string, Action, string, string]>([
  ['member', 'role.end', 'member', 'within-role'],
  ['member', 'role.end', 'nobody', 'within-role'],
  ['member', 'message.send', 'coder', 'within-role'],
  ['members-chief', 'role.end', 'members-coder', 'within-role'],
  ['members-chief', 'role.end', 'coder', 'member'],
  ['adas-chief', 'role.end', 'members-coder', 'within-role'],
  ['trusted', 'role.end', 'coder', 'within-role'],
  ['trusted', 'role.end', 'ada', 'member'],
  ['blinkered', 'role.end', 'narrow', 'member'],
  ['member', 'role.add', 'helper:coder', 'within-role'],
  ['member', 'role.add', 'helper:reviewer', 'member'],
  ['ada', 'role.add', 'helper:reviewer', 'within-role'],
])('%s, doing %s to %s, comes under the rule %s', (name, action, target, rule) => {
  expect(standing(name, action, target).rule).toBe(rule);
});

test('what is out of reach has its reason', () => {
  expect(standing('narrow', 'role.end', 'coder').reason).toBe('coder sees projects that narrow does not.');
  expect(standing('member', 'role.add', 'helper:pm').reason).toBe('A member adds only coders.');
});

test('a member is no administrator', () => {
  expect([who('ada'), who('member')].map(isAdministrator)).toEqual([true, false]);
  expect(refusalOf(() => requireAdministrator(who('ada'), 'reconcile'))).toBeUndefined();
  expect(refusalOf(() => requireAdministrator(who('member'), 'reconcile'))).toMatchObject({
    code: 'admin-only',
    message: 'reconcile is for administrators, and member is not one.',
  });
});
