import { expect, test } from 'vitest';
import { type MergeFacts, type Raise, ROUTE_REASONS, routeRaise } from '../../../src/broker/decisions/route-raise.js';
import { instanceNamed } from '../../../src/broker/settings/business.js';
import { type Action, GATED_ONLY, MERGE } from '../../../src/protocol/actions.js';
import { businessWith, ROLES } from '../record-rig.js';

type Given = Partial<Omit<Raise, 'raiser'>>;

const usual = businessWith();

function route(raiser: string, action: Action, given: Given = {}, business = usual) {
  const raise = { action, target: 'coder', domain: 'technical' as const, cited: false, authors: [], ...given };
  const { to, rule } = routeRaise({ ...raise, raiser: instanceNamed(business, raiser) }, business);
  return `${to} ${rule}`;
}

function merge(facts: Partial<MergeFacts> = {}, given: Given = {}): Given {
  const plain = { refusedBy: undefined, touchesPeoplePaths: false, wasPersonRequired: false };
  return { authors: ['coder'], merge: { ...plain, ...facts }, ...given };
}

test.each(GATED_ONLY)('%s goes to people, cited or not', (action) => {
  expect(route('cto', action, { domain: 'delivery' })).toBe('human hard-wait');
  expect(route('cto', action, { domain: 'delivery', cited: true })).toBe('human hard-wait');
});

test.each<[string, string, Action, Given, string]>([
  ['revoking an assistant', 'chief-of-staff', 'role.revoke', { target: 'assistant', cited: true }, 'human hard-wait'],
  ['revoking a coder', 'chief-of-staff', 'role.revoke', {}, 'cto arbiter'],
  ['gated, uncited', 'coder', 'git.push.tag', {}, 'human uncited'],
  ['gated, cited, technical', 'coder', 'git.push.tag', { cited: true }, 'cto arbiter'],
  ['gated, cited, delivery', 'coder', 'git.push.tag', { cited: true, domain: 'delivery' }, 'pm arbiter'],
  ['cross, technical', 'merge-gate', MERGE, merge(), 'cto arbiter'],
  ['cross, delivery', 'coder', 'task.scope.change', { domain: 'delivery' }, 'pm arbiter'],
  ['refused before', 'merge-gate', MERGE, merge({ refusedBy: 'cto' }, { domain: 'delivery' }), 'cto refused-before'],
  ['refused by a person', 'merge-gate', MERGE, merge({ refusedBy: 'ada' }), 'ada refused-before'],
  ['refused by one who has left', 'merge-gate', MERGE, merge({ refusedBy: 'cto-0' }), 'human arbiter-is-gone'],
  ['refused by an author', 'merge-gate', MERGE, merge({ refusedBy: 'coder' }), 'human arbiter-is-party'],
  ['raised by the arbiter', 'pm', 'task.priority.change', { domain: 'delivery' }, 'human arbiter-is-party'],
  ['raised by the other arbiter', 'pm', 'task.priority.change', {}, 'cto arbiter'],
  ['written by the arbiter', 'merge-gate', MERGE, merge({}, { authors: ['coder', 'cto'] }), 'human arbiter-is-party'],
  [
    "a verdict on the arbiter's work",
    'pm',
    'review.verdict',
    { cited: true, authors: ['cto'] },
    'human arbiter-is-party',
  ],
  ['peoplePaths', 'merge-gate', MERGE, merge({ touchesPeoplePaths: true, refusedBy: 'cto' }), 'human people-paths'],
  ['person-required before', 'merge-gate', MERGE, merge({ wasPersonRequired: true }), 'human person-required'],
])('%s', (_, raiser, action, given, expected) => {
  expect(route(raiser, action, given)).toBe(expected);
});

test('the business names the arbiters, and @technical admits whoever that is', () => {
  const business = businessWith({ arbiters: { technical: 'researcher', delivery: 'ada' } });

  expect(route('merge-gate', MERGE, merge(), business)).toBe('researcher arbiter');
  expect(route('merge-gate', MERGE, merge({}, { domain: 'delivery' }), business)).toBe('ada arbiter');
});

test('messaging lists that part raiser and arbiter stop the raise, unless it goes to people anyway', () => {
  const lists = ['human', '@delivery'];
  const role = { ...instanceNamed(usual, 'merge-gate').role, messaging: { sendTo: lists, receiveFrom: lists } };
  const business = businessWith({}, new Map(ROLES).set('merge-gate', role));

  expect(route('merge-gate', MERGE, merge(), business)).toBe('cto messaging-lists');
  expect(route('merge-gate', MERGE, merge({}, { domain: 'delivery' }), business)).toBe('pm arbiter');
  expect(route('merge-gate', MERGE, merge({ touchesPeoplePaths: true }), business)).toBe('human people-paths');
});

test('a raise goes to people if its arbiter cannot see its project, or with no project all that its raiser sees', () => {
  const seeing = (projects: string[]) => businessWith({ instances: { cto: { role: 'cto', limits: { projects } } } });

  expect(route('merge-gate', MERGE, merge({}, { project: 'app' }), seeing([]))).toBe('human arbiter-cannot-see');
  expect(route('merge-gate', MERGE, merge({}, { project: 'app' }), seeing(['app']))).toBe('cto arbiter');
  expect(route('chief-of-staff', 'role.revoke', {}, seeing(['app']))).toBe('human arbiter-cannot-see');
});

test('every rule has a sentence of its own', () => {
  const reasons = Object.values(ROUTE_REASONS);

  expect(reasons.filter((reason) => !/^[A-Z].+\.$/.test(reason))).toEqual([]);
  expect(new Set(reasons).size).toBe(reasons.length);
});
