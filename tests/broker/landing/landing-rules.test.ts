import { expect, test } from 'vitest';
import { judgeDecision, judgeWork, type WorkFacts } from '../../../src/broker/landing/land-rules.js';
import { instanceNamed } from '../../../src/broker/settings/business.js';
import { MERGE } from '../../../src/protocol/actions.js';
import { businessWith, commit } from '../record-rig.js';

const business = businessWith();

/** The facts that the rules read, of a landing that is in order. */
function goodFacts(): any {
  return {
    lander: 'merge-gate',
    landerInstance: instanceNamed(business, 'merge-gate'),
    task: { id: 'T-2', into: 'main', state: 'open', candidate: 'T-2/1', held: 0, commit: null },
    decision: {
      id: 'D-1',
      state: 'approved',
      action: MERGE,
      target: 'T-2',
      candidate: 'T-2/1',
      raisedBy: 'merge-gate',
      route: 'cto',
      resolvedBy: 'cto',
      resolvedByPerson: 0,
    },
    project: { name: 'app', protect: ['main'], twoPerson: false },
    candidate: { id: 'T-2/1', task: 'T-2', base: commit(3), stackedOn: null },
    authors: ['coder'],
    touchesPeoplePaths: false,
    reviews: { objections: [], unmet: [] },
    base: 'landed',
    branch: { project: 'app', branch: 'main', drifted: 0 },
  };
}

type Change = Record<string, unknown>;

/** A change maps `field` or `field.inner` to its new value. Later changes win. */
function judge(...changes: Change[]) {
  const facts = goodFacts();
  for (const [path, value] of changes.flatMap(Object.entries)) {
    const [field = '', inner] = path.split('.');
    facts[field] = inner ? { ...facts[field], [inner]: value } : value;
  }
  return (judgeDecision(facts as WorkFacts) ?? judgeWork(facts))?.toJSON();
}

const RAISE = 'landgate decision raise git.merge.protected T-2 --domain technical';
const lacks = (lacking: number, ...from: string[]) => ({ rule: { from }, lacking });

const ORDER: [string, Change, Change][] = [
  [
    'decision-mismatch',
    { lander: 'cto' },
    { message: 'D-1 was raised by merge-gate for git.merge.protected on T-2.', next: `Raise your own: ${RAISE}` },
  ],
  [
    'decision-consumed',
    { 'decision.state': 'consumed', 'task.commit': commit(7) },
    { message: 'D-1 landed T-2 as 7777777.', commit: commit(7) },
  ],
  ['task-closed', { 'task.state': 'closed', 'task.closeReason': 'Unwanted' }, { message: 'T-2 was closed: Unwanted' }],
  [
    'candidate-changed',
    { 'task.candidate': 'T-2/2' },
    {
      message: 'D-1 was raised for T-2/1, and the task is now at T-2/2.',
      next: `Raise again: ${RAISE}`,
      candidate: 'T-2/2',
    },
  ],
  [
    'decision-revoked',
    { 'decision.state': 'revoked', 'decision.revokedBy': 'ada', 'decision.reason': 'Too early' },
    { message: 'ada revoked D-1: Too early', next: `Deal with the reason, then raise again: ${RAISE}` },
  ],
  [
    'decision-not-approved',
    { 'decision.state': 'open' },
    { message: 'D-1 still waits on cto.', next: 'Wait for it: landgate decision show D-1 --wait' },
  ],
  [
    'role-cannot-land',
    { 'landerInstance.crossRole': [] },
    { message: 'merge-gate is not granted git.merge.protected.' },
  ],
  [
    'self-approval',
    { authors: ['coder', 'cto'] },
    { message: 'cto resolved D-1 and is an author of T-2.', next: `Raise again, and it goes to people: ${RAISE}` },
  ],
  [
    'person-required',
    { touchesPeoplePaths: true },
    {
      message: 'T-2 touches peoplePaths, and no person resolved D-1.',
      next: `Raise again, and it goes to people: ${RAISE}`,
    },
  ],
  [
    'review-changes',
    { 'reviews.objections': [{ instance: 'reviewer' }, { instance: 'tester' }] },
    { message: 'reviewer and tester asked for changes to T-2.', reviewers: ['reviewer', 'tester'] },
  ],
  [
    'review-missing',
    { 'reviews.unmet': [lacks(2, 'reviewer', 'maintainer'), lacks(1, 'tester')] },
    {
      message: 'T-2/1 lacks approvals: 2 from reviewer or maintainer, and 1 from tester.',
      missing: [
        { from: ['reviewer', 'maintainer'], count: 2 },
        { from: ['tester'], count: 1 },
      ],
    },
  ],
  [
    'base-not-landed',
    { base: 'waiting', 'candidate.stackedOn': 'T-1/1' },
    {
      message: 'T-2/1 is built on T-1/1, which is not on main.',
      next: 'Land T-1/1 first.',
      stackedOn: 'T-1/1',
      baseReplaced: false,
    },
  ],
  ['task-held', { 'task.held': 1 }, { message: 'T-2 is on hold.' }],
  [
    'branch-drifted',
    { 'branch.drifted': 1 },
    {
      message: 'main of app was moved, and the record cannot explain it.',
      next: 'A person runs: landgate reconcile app main --accept (or --restore) --reason TEXT',
    },
  ],
  ['not-protected', { 'project.protect': ['trunk'] }, { message: 'app protects trunk, and not main.' }],
];

test.each(ORDER)('%s is given alone, and before every later refusal', (code, fault, told) => {
  const later = ORDER.slice(ORDER.findIndex(([other]) => other === code) + 1).map(([, change]) => change);

  expect(judge(fault)).toMatchObject({ code, ...told });
  expect(judge(...later, fault)?.code).toBe(code);
});

const BY_ADA = { 'decision.resolvedBy': 'ada', 'decision.resolvedByPerson': 1 };

test.each<[string, Change, string | undefined]>([
  ['nothing is wrong', {}, undefined],
  ['a decision for another task', { 'decision.target': 'T-1' }, 'decision-mismatch'],
  ['a decision for another action', { 'decision.action': 'task.close' }, 'decision-mismatch'],
  ['a refused decision', { 'decision.state': 'refused' }, 'decision-not-approved'],
  ['a void decision', { 'decision.state': 'void' }, 'decision-not-approved'],
  ['a task that landed otherwise', { 'task.state': 'landed' }, 'task-closed'],
  ['a lander that has left', { landerInstance: undefined }, 'role-cannot-land'],
  ['a person resolved their own work', { ...BY_ADA, authors: ['ada'] }, undefined],
  ['the same under twoPerson', { ...BY_ADA, authors: ['ada'], 'project.twoPerson': true }, 'self-approval'],
  ['a person resolved a change to peoplePaths', { ...BY_ADA, touchesPeoplePaths: true }, undefined],
])('%s', (_, change, code) => {
  expect(judge(change)?.code).toBe(code);
});

const TO_PEOPLE = { code: 'person-required', next: `Raise again, and it goes to people: ${RAISE}` };

test.each<[Change, Change]>([
  [
    { 'decision.lapsed': 1 },
    {
      code: 'decision-revoked',
      message: 'The approval of D-1 has lapsed, because its giver was revoked.',
      next: `Raise again: ${RAISE}`,
    },
  ],
  [
    { lateFlags: ['secret', 'large-file'] },
    { ...TO_PEOPLE, message: 'T-2 was flagged after cto approved it: secret, large-file.' },
  ],
  [
    { 'decision.resolvedBy': 'rule:docs', brokenBounds: ['paths', 'perDay'] },
    {
      ...TO_PEOPLE,
      message: 'rule:docs approved D-1, and no longer holds (paths, perDay).',
      bounds: ['paths', 'perDay'],
    },
  ],
])('an approval no longer counts after %j', (change, told) => {
  expect(judge(change)).toEqual(told);
});

test('a void decision is named as such, also with no reason', () => {
  expect(judge({ 'decision.state': 'void' })?.message).toBe('D-1 is void.');
});

test('a base that will never land asks for a rebase', () => {
  expect(judge({ base: 'replaced' })).toMatchObject({
    code: 'base-not-landed',
    message: 'T-2/1 is built on 3333333, which is not on main.',
    next: 'Rebase the work onto main and submit again.',
    baseReplaced: true,
  });
});
