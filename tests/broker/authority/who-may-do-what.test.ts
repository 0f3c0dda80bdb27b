import { expect, test } from 'vitest';
import { classify, isHardWait, requirePerson, requireWriter } from '../../../src/broker/authority/classify.js';
import { instanceNamed } from '../../../src/broker/settings/business.js';
import { ACTION_NAMES, type Action } from '../../../src/protocol/actions.js';
import { businessWith, ROLES, refusalOf } from '../record-rig.js';

const COLUMNS = [
  'human',
  'maintainer',
  'chief-of-staff',
  'pm',
  'cto',
  'coder',
  'reviewer',
  'security-reviewer',
  'merge-gate',
  'tester',
  'researcher',
  'assistant',
  'runner',
];

// W within, X cross, . gated, H gated as a hard wait, F refused as field-writer
const TABLE = `
                        hum mai cos pm  cto cod rev sec mg  tes res ass run
  git.push.working      W   W   .   .   W   W   .   .   .   .   .   .   .
  git.push.tag          W   .   .   .   .   .   .   .   .   .   .   .   .
  git.merge.protected   X   .   .   .   .   .   .   .   X   .   .   .   .
  review.request        W   W   .   .   W   W   .   .   .   .   .   .   .
  review.verdict        W   W   .   .   .   .   W   W   .   W   .   .   .
  task.create           W   F   F   W   F   F   F   F   F   F   F   F   F
  task.close            W   F   F   W   F   F   F   F   F   F   F   F   F
  task.reassign         W   F   F   W   F   F   F   F   F   F   F   F   F
  task.priority.change  W   F   F   X   F   F   F   F   F   F   F   F   F
  task.scope.change     W   X   .   X   X   X   .   .   .   .   .   .   .
  task.update.assigned  W   W   .   .   .   W   .   .   .   W   W   .   .
  message.send          W   W   W   W   W   W   W   .   .   W   W   W   .
  role.launch           W   .   W   W   .   .   .   .   .   .   .   .   .
  role.end              W   .   W   .   .   .   .   .   .   .   .   .   .
  role.revoke           W   .   X   .   .   .   .   .   .   .   .   .   .
  organization.set      W   .   W   .   .   .   .   .   .   .   .   .   .
  gate.report           W   .   .   .   .   .   .   .   .   .   .   .   W
  deploy                W   H   H   H   H   H   H   H   H   H   H   H   H
  spend                 W   H   H   H   H   H   H   H   H   H   H   H   H
  publish               W   H   H   H   H   H   H   H   H   H   H   H   H
  external.contact      W   H   H   H   H   H   H   H   H   H   H   H   H
  credential.use        W   H   H   H   H   H   H   H   H   H   H   H   H
  data.delete           W   H   H   H   H   H   H   H   H   H   H   H   H
  prd.approve           W   H   H   H   H   H   H   H   H   H   H   H   H
  role.add              W   H   H   H   H   H   H   H   H   H   H   H   H
`;
const MEANINGS: Record<string, string> = {
  W: 'within within-role',
  X: 'cross cross-role',
  '.': 'gated not-granted',
  H: 'gated hard-wait',
  F: 'gated field-writer',
};
const rows = TABLE.trim()
  .split('\n')
  .slice(1)
  .map((line) => line.trim().split(/ +/) as [Action, ...string[]]);

const business = businessWith({
  instances: {
    narrow: { role: 'coder', limits: { authority: ['git.push.working', 'review.verdict', 'deploy'] } },
    aide: { role: 'assistant' },
  },
});
const who = (name: string) => instanceNamed(business, name);
const standing = (name: string, action: Action, target = 'coder') => classify(who(name), { action, target }, business);

test('the table has every shipped role and every action', () => {
  expect(COLUMNS.toSorted()).toEqual([...ROLES.keys()].toSorted());
  expect(rows.map(([action]) => action)).toEqual(ACTION_NAMES);
});

test.each(rows)('each role stands to %s as the table says', (action, ...cells) => {
  const found = COLUMNS.map((role) => [role, standing(role, action)] as const);

  expect(found.map(([role, { classification, rule }]) => `${role} ${classification} ${rule}`)).toEqual(
    cells.map((cell, column) => `${COLUMNS[column]} ${MEANINGS[cell]}`),
  );
});

const READ = 'read grep find ls';
const ALL = `${READ} write edit bash web`;
const LEADS = ['human', 'chief-of-staff', 'pm', 'cto', '@technical', '@delivery'];

test('each role has its tools, and two are shut in', () => {
  expect(COLUMNS.map((role) => who(role).role.tools.join(' '))).toEqual([
    ALL,
    ALL,
    READ,
    READ,
    ALL,
    ALL,
    `${READ} bash`,
    READ,
    READ,
    `${READ} bash`,
    `${READ} web`,
    READ,
    '',
  ]);
  const withAuthors = [...LEADS, 'coder', 'maintainer'];
  const shutIn = { network: 'api-only', credentials: [] };
  expect([...ROLES.values()].filter(({ messaging }) => messaging)).toMatchObject([
    { name: 'merge-gate', ...shutIn, messaging: { sendTo: LEADS, receiveFrom: LEADS } },
    { name: 'security-reviewer', ...shutIn, messaging: { sendTo: withAuthors, receiveFrom: withAuthors } },
  ]);
});

test.each<[string, Action, string, string, string]>([
  ['coder', 'message.send', 'within', 'within-role', 'message.send is within the role coder.'],
  ['coder', 'task.scope.change', 'cross', 'cross-role', 'task.scope.change is cross-role for coder.'],
  ['coder', 'role.end', 'gated', 'not-granted', 'The role coder is not granted role.end.'],
  ['coder', 'task.close', 'gated', 'field-writer', 'Only a pm or a person can do task.close.'],
  ['narrow', 'git.push.working', 'within', 'within-role', 'git.push.working is within the role coder.'],
  ['narrow', 'message.send', 'gated', 'limits', 'The limits of narrow leave out message.send.'],
  ['narrow', 'task.scope.change', 'gated', 'limits', 'The limits of narrow leave out task.scope.change.'],
  ['narrow', 'review.verdict', 'gated', 'not-granted', 'The role coder is not granted review.verdict.'],
  ['narrow', 'deploy', 'gated', 'hard-wait', 'deploy is a hard wait, which a person decides.'],
])('for %s, %s is %s by the rule %s', (name, action, classification, rule, reason) => {
  expect(standing(name, action)).toEqual({ classification, rule, reason });
});

test.each([
  ['aide', true],
  ['ada', true],
  ['coder', false],
  ['nobody', false],
])('revoking %s is a hard wait: %s', (target, hard) => {
  expect(isHardWait({ action: 'role.revoke', target }, business)).toBe(hard);
  expect(standing('chief-of-staff', 'role.revoke', target).rule).toBe(hard ? 'hard-wait' : 'cross-role');
  expect(standing('human', 'role.revoke', target).rule).toBe('within-role');
  expect(standing('chief-of-staff', 'role.end', target).rule).toBe('within-role');
});

test('only the field-writer rule refuses outright, and only an agent is not a person', () => {
  expect(refusalOf(() => requireWriter(standing('cto', 'task.create')))).toMatchObject({ code: 'field-writer' });
  expect(refusalOf(() => requireWriter(standing('cto', 'deploy')))).toBeUndefined();
  expect(refusalOf(() => requirePerson(who('ada'), 'waiveGate'))).toBeUndefined();
  expect(refusalOf(() => requirePerson(who('cto'), 'waiveGate'))).toMatchObject({
    code: 'people-only',
    message: 'waiveGate is for people, and cto is an agent.',
  });
});
