import { expect, test } from 'vitest';
import { lapseApprovals } from '../../../src/broker/authority/lapse-approvals.js';
import { createToken } from '../../../src/broker/authority/tokens.js';
import { noLockNeeded } from '../../../src/broker/decisions/decision-lock.js';
import { decisionById } from '../../../src/broker/decisions/decisions.js';
import { holdsLanding } from '../../../src/broker/decisions/live-decisions.js';
import { branchOf, recordDrift } from '../../../src/broker/landing/branches.js';
import { checkLand, type LandRequest } from '../../../src/broker/landing/check-land.js';
import { storeIntent } from '../../../src/broker/landing/intents.js';
import { queueLanding } from '../../../src/broker/landing/landings.js';
import type { Lock } from '../../../src/broker/landing/lock.js';
import { openIntent } from '../../../src/broker/landing/open-intent.js';
import { noteWorkRefusal } from '../../../src/broker/landing/refuse-landing.js';
import { waitingMessages } from '../../../src/broker/messages/messages.js';
import { addPaths, candidateById, updateCandidate } from '../../../src/broker/tasks/candidates.js';
import { holdTask } from '../../../src/broker/tasks/task-verbs.js';
import { recordPushers } from '../../../src/broker/tasks/working-branches.js';
import { MERGE } from '../../../src/protocol/actions.js';
import { commit, openRecord, refusalOf } from '../record-rig.js';

const REQUEST: LandRequest = { lander: 'merge-gate', task: 'T-1', decision: 'D-1' };

/** Checks as `land_work` does: the check, and then what follows from a refusal. */
function checkAndNote(lock: Lock, request: LandRequest, base: 'landed' | 'waiting' | 'replaced') {
  try {
    return checkLand(lock, request, base);
  } catch (error) {
    noteWorkRefusal(lock, error);
    throw error;
  }
}

function approvedWork() {
  const record = openRecord({ project: { peoplePaths: ['.ci/**'] } });
  createToken(record.broker, 'human', record.who('merge-gate'), {});
  record.submit();
  record.verdict('reviewer', 'approve');
  record.resolve('cto', record.raise('merge-gate', MERGE, 'T-1').id);
  const requests = () => waitingMessages(record.broker, 'merge-gate', 9).filter((sent) => sent.class === 'REQUEST');
  const refusal = (more: Partial<LandRequest> = {}) =>
    refusalOf(() => checkAndNote(record.lock, { ...REQUEST, ...more }, 'landed'));
  return { ...record, requests, refusal };
}

type Work = ReturnType<typeof approvedWork>;

test('a landing that is in order gets a permit, and nothing is spent', () => {
  const { lock, broker } = approvedWork();

  expect(checkLand(lock, REQUEST, 'landed')).toMatchObject({
    task: { id: 'T-1' },
    candidate: { id: 'T-1/1', commit: commit(1) },
    decision: { id: 'D-1', state: 'approved' },
    branch: { branch: 'main', tip: commit(0) },
  });
  expect(holdsLanding(broker, 'merge-gate')).toBe(true);
});

test("a missing, unknown or borrowed decision is refused, and leaves no mark on someone else's task", () => {
  const { refusal, broker } = approvedWork();

  expect(refusal({ decision: undefined })).toEqual({
    code: 'decision-required',
    message: 'A landing is never within a role. It needs an approved decision.',
    next: 'Raise one: landgate decision raise git.merge.protected T-1 --domain technical',
  });
  expect(refusal({ decision: 'D-9' })).toMatchObject({
    code: 'decision-required',
    message: 'There is no decision D-9.',
  });
  expect(refusal({ lander: 'cto' })?.code).toBe('decision-mismatch');
  expect(candidateById(broker, 'T-1/1').refusal).toBeNull();
});

test.each<[string, (work: Work) => unknown]>([
  ['role-cannot-land', ({ change }) => change({ instances: { 'merge-gate': { role: 'assistant' } } })],
  ['review-changes', ({ verdict }) => verdict('tester', 'changes')],
  ['review-missing', ({ lock }) => recordPushers(lock, 'reviewer', [commit(1)])],
  ['task-held', ({ lock, who }) => holdTask(lock, who('ada'), { task: 'T-1', reason: 'Later' })],
  ['branch-drifted', ({ lock, broker }) => recordDrift(lock, branchOf(broker, 'app', 'main'), commit(9))],
])('%s is kept where the task shows it, and the decision stays good', (code, spoil) => {
  const work = approvedWork();
  spoil(work);
  updateCandidate(work.broker, 'T-1/1', { retryAsked: 1 });

  expect(work.refusal()?.code).toBe(code);

  expect(candidateById(work.broker, 'T-1/1')).toMatchObject({ refusal: { code }, retryAsked: 0 });
  expect(decisionById(work.broker, 'D-1').state).toBe('approved');
  expect(work.requests()).toHaveLength(1);
});

test('the authors are told once of a base that will never land, unless a queued landing will tell them', () => {
  const results = ({ broker }: Work) => waitingMessages(broker, 'coder', 9).filter((sent) => sent.class === 'RESULT');
  const refuse = ({ lock }: Work, base: 'waiting' | 'replaced') => refusalOf(() => checkAndNote(lock, REQUEST, base));
  const [waiting, replaced, queued] = [approvedWork(), approvedWork(), approvedWork()];
  queueLanding(queued.lock, checkLand(queued.lock, REQUEST, 'landed'));

  refuse(waiting, 'waiting');
  refuse(replaced, 'replaced');
  expect(results(replaced)).toHaveLength(1);
  refuse(replaced, 'replaced');
  refuse(queued, 'replaced');

  const body = 'T-1/1 is built on 0000000, which is not on main.\nRebase the work onto main and submit again.';
  expect(results(replaced)).toMatchObject([{ task: 'T-1', candidate: 'T-1/1', code: 'base-not-landed', body }]);
  expect([results(waiting), results(queued)]).toEqual([[], []]);
});

test("git's word on the base is heeded", () => {
  const { lock } = approvedWork();

  expect(refusalOf(() => checkLand(lock, REQUEST, 'waiting'))?.code).toBe('base-not-landed');
});

test.each<[string, (work: Work) => unknown]>([
  ['self-approval', ({ lock }) => recordPushers(lock, 'cto', [commit(1)])],
  ['person-required', ({ lock }) => addPaths(lock, 'T-1/1', ['.ci/run'])],
])('%s voids the decision, and merge-gate is asked to raise again, which goes to people', (code, spoil) => {
  const work = approvedWork();
  spoil(work);

  expect(work.refusal()?.code).toBe(code);

  expect(decisionById(work.broker, 'D-1')).toMatchObject({ state: 'void', voidCode: code });
  expect(holdsLanding(work.broker, 'merge-gate')).toBe(false);
  expect(work.requests()).toHaveLength(2);
  expect(work.raise('merge-gate', MERGE, 'T-1')).toMatchObject({ id: 'D-2', route: 'human' });
  work.resolve('ada', 'D-2');
  expect(work.refusal({ decision: 'D-2' })).toBeUndefined();
});

test.each<[boolean, string[] | undefined, string | undefined]>([
  [true, ['tests'], 'person-required'],
  [true, undefined, undefined],
  [false, ['tests'], undefined],
])('a late flag, where the arbiter is built in (%s) and testPaths are %j, gives %s', (builtin, testPaths, code) => {
  const { broker, change, refusal } = approvedWork();
  change({ instances: { cto: { role: 'cto', builtin } }, project: { testPaths } });
  broker.run("INSERT INTO flag_checks (candidate, kind, state) VALUES ('T-1/1', 'secret', 'raised')");

  expect(refusal()?.code).toBe(code);
});

test('once a landing was person-required, the task goes to people even when the path is no longer listed', () => {
  const work = approvedWork();
  addPaths(work.lock, 'T-1/1', ['.ci/run']);
  work.refusal();
  work.change({});

  expect(work.raise('merge-gate', MERGE, 'T-1')).toMatchObject({ route: 'human', routeRule: 'person-required' });
});

test('when an objection that stopped a landing is lifted, merge-gate is asked to land with the same decision', () => {
  const work = approvedWork();
  work.verdict('tester', 'changes');
  work.refusal();

  work.verdict('tester', 'approve');

  expect(work.requests().at(-1)).toMatchObject({ decision: 'D-1', retry: true });
  expect(work.refusal()).toBeUndefined();
});

test('the check itself writes nothing, even where its refusal will void the decision', () => {
  const { lock, broker } = approvedWork();
  recordPushers(lock, 'cto', [commit(1)]);
  const writes = () => broker.column('SELECT total_changes()');
  const before = writes();

  expect(refusalOf(() => checkLand(lock, REQUEST, 'landed'))?.code).toBe('self-approval');

  expect(writes()).toEqual(before);
});

test.each<[string, (work: Work) => unknown]>([
  ['its reviewer is revoked', ({ broker }) => lapseApprovals(broker, 'human', 'reviewer')],
  ['its arbiter is revoked', ({ broker }) => lapseApprovals(broker, 'human', 'cto')],
  ['the business file is edited', ({ change }) => change({})],
])('a permit stores no intent once %s', (_, spoil) => {
  const [spoiled, sound] = [approvedWork(), approvedWork()];
  const members = [{ landing: 'L-1', commit: commit(5), gateRun: null } as const];
  const permit = checkLand(spoiled.lock, REQUEST, 'landed');

  spoil(spoiled);

  expect([storeIntent(spoiled.lock, [permit], members), openIntent(spoiled.broker, 'app')]).toEqual([
    undefined,
    undefined,
  ]);
  const intent = storeIntent(sound.lock, [checkLand(sound.lock, REQUEST, 'landed')], members);
  expect(intent).toEqual({ kind: 'land', branch: 'main', from: commit(0), to: commit(5), members });
});

test('a merge decision cannot be changed without the lock', () => {
  const { broker } = approvedWork();

  expect(() => noLockNeeded(broker, decisionById(broker, 'D-1'))).toThrow('only under the lock');
});
