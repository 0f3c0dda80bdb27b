import { expect, onTestFinished, test, vi } from 'vitest';
import { type Decision, decisionById } from '../../../src/broker/decisions/decisions.js';
import { recordUpstreamCommits } from '../../../src/broker/forge/upstream-commits.js';
import { checkLand } from '../../../src/broker/landing/check-land.js';
import { approveByRule } from '../../../src/broker/rules/approve-by-rule.js';
import { followDecision } from '../../../src/broker/rules/follow-rules.js';
import { adoptRule } from '../../../src/broker/rules/rule-book.js';
import { stoppedIn } from '../../../src/broker/rules/rule-facts.js';
import { rulesAreOn, switchRules } from '../../../src/broker/rules/stop-rules.js';
import { projectFor } from '../../../src/broker/settings/projects.js';
import { addPaths } from '../../../src/broker/tasks/candidates.js';
import { closeTask, holdTask } from '../../../src/broker/tasks/task-verbs.js';
import { taskById } from '../../../src/broker/tasks/tasks.js';
import { recordPushers } from '../../../src/broker/tasks/working-branches.js';
import { MERGE } from '../../../src/protocol/actions.js';
import { FLAG_KINDS } from '../../../src/protocol/flags.js';
import { recordRestore } from '../../../src/upkeep/backup/record-restore.js';
import { commit, openRecord, refusalOf } from '../record-rig.js';

const RULE = { name: 'small', maxLines: 5, authors: ['coder', 'human'], perDay: 1 };
const STEP = { name: 'test', run: 'true' };
const KEYED = { ...STEP, env: { KEY: { value: 'swordfish-9', secret: true } } };
const OUTSIDE = { kind: 'webhook', url: 'http://127.0.0.1/never-called', secret: { fromEnv: 'HOOK_KEY' } };
const PROJECT = { gate: { steps: [STEP] }, reviews: [], autoLand: [{ name: 'docs', paths: ['docs'] }, RULE] };

/** T-1 is measured, has no flag, and waits in D-1. */
function ruledWork() {
  const record = openRecord({ project: PROJECT });
  const { broker, lock } = record;
  for (const rule of projectFor(broker, 'app', 'main').autoLand ?? []) adoptRule(broker, 'app', rule, 'ada');
  record.submit();
  broker.run("INSERT INTO change_sizes VALUES ('T-1/1', 5, 'digest')");
  for (const kind of FLAG_KINDS)
    broker.run("INSERT INTO flag_checks (candidate, kind, state) VALUES ('T-1/1', ?, 'clear')", kind);
  record.raise('merge-gate', MERGE, 'T-1');
  return {
    ...record,
    set: (project: object) => record.change({ project: { ...PROJECT, ...project } }),
    approve: (id: Decision['id'] = 'D-1') => approveByRule(lock, decisionById(broker, id), RULE.name),
    refusal: () => refusalOf(() => checkLand(lock, { lander: 'merge-gate', task: 'T-1', decision: 'D-1' }, 'landed')),
  };
}

type Work = ReturnType<typeof ruledWork>;

test('a rule approves an open merge decision once, and the trail keeps its text and the facts', () => {
  const { approve, refusal, events, raise } = ruledWork();
  expect(approve(raise('coder', 'deploy', 'production').id), 'another action').toBeUndefined();

  const approved = approve();

  const reason = 'It is within the rule small, which ada set.';
  expect(approved).toMatchObject({ state: 'approved', choice: 'yes', resolvedBy: 'rule:small', reason });
  expect([approve(), refusal()]).toEqual([undefined, undefined]);
  expect(events('decision.resolved')).toMatchObject([
    { actor: 'rule:small', body: { rule: RULE, facts: { setBy: 'ada', lines: 5, paths: ['a.txt'] } } },
  ]);
});

const ownWork = ({ set, lock }: Work) => {
  set({ twoPerson: true });
  recordPushers(lock, 'ada', [commit(1)]);
};

const attributesAboveASecret =
  (path: string) =>
  ({ set, lock }: Work) => {
    set({ gate: { steps: [STEP], jobs: [{ name: 'api', inputs: ['api/src'], steps: [{ ...KEYED, name: 'api' }] }] } });
    addPaths(lock, 'T-1/1', [path]);
  };

test.each<[string, (work: Work) => unknown]>([
  ['(removed)', ({ set }) => set({ autoLand: undefined })],
  ['(state)', ({ broker }) => switchRules(broker, 'ada', { on: false })],
  ['(state)', ({ broker }) => broker.run('DELETE FROM rules')],
  ['peoplePaths', ({ set }) => set({ peoplePaths: ['a.txt'] })],
  ['(pullRequest)', ({ broker }) => recordUpstreamCommits(broker, 'app', [commit(1)])],
  ['(otherBranch)', ({ broker }) => broker.run('UPDATE candidates SET joins = ?', '[{"branch":"env","discards":[]}]')],
  ['(twoPerson)', ownWork],
  ['(authors)', ({ lock }) => recordPushers(lock, 'someone-who-left', [commit(1)])],
  ['(maxLines)', ({ broker }) => broker.run('UPDATE change_sizes SET lines = NULL')],
  ['(maxLines)', ({ broker }) => broker.run('DELETE FROM change_sizes')],
  ['(refused)', ({ verdict }) => verdict('tester', 'changes')],
  ['(untested)', ({ set }) => set({ gate: { steps: [] } })],
  ['(secrets)', ({ set }) => set({ gate: { steps: [KEYED] } })],
  ['(secrets)', attributesAboveASecret('.gitattributes')],
  ['(secrets)', attributesAboveASecret('api/.gitattributes')],
  ['(secrets)', ({ set }) => set({ gate: { steps: [STEP], runner: OUTSIDE } })],
  ['(flags)', ({ broker }) => broker.run("UPDATE flag_checks SET state = 'raised' WHERE kind = 'secret'")],
  ['(unanswered)', ({ broker }) => broker.run("UPDATE flag_checks SET state = 'unanswered' WHERE kind = 'secret'")],
  ['(unanswered)', ({ broker }) => broker.run("DELETE FROM flag_checks WHERE kind = 'secret'")],
])('case %#, %s: the record stops both an approval and a landing', (named, spoil) => {
  const [open, approved] = [ruledWork(), ruledWork()];
  approved.approve();

  for (const work of [open, approved]) spoil(work);

  expect(open.approve()).toBeUndefined();
  expect(approved.refusal()).toMatchObject({ code: 'person-required', message: expect.stringContaining(named) });
});

test.each([
  ['a job', { steps: [STEP], jobs: [{ name: 'api', inputs: ['api'], steps: [{ ...KEYED, name: 'api' }] }] }],
  ['an outside CI', { steps: [{ ...STEP, paths: ['api'] }], runner: OUTSIDE }],
])('the secrets of %s that the change does not need keep no rule from it', (_, gate) => {
  const { broker, set, approve } = ruledWork();
  set({ gate, autoLand: [{ ...RULE, paths: ['a.txt'] }] });
  for (const rule of projectFor(broker, 'app', 'main').autoLand ?? []) adoptRule(broker, 'app', rule, 'ada');

  expect(approve()?.state).toBe('approved');
});

test('a rule does not approve a decision that has ended', () => {
  const { broker, approve } = ruledWork();
  broker.run("UPDATE decisions SET state = 'void'");

  expect(approve()).toBeUndefined();
});

test("without twoPerson, a rule takes its setter's work", () => {
  const { lock, approve } = ruledWork();
  recordPushers(lock, 'ada', [commit(1)]);

  expect(approve()?.state).toBe('approved');
});

test.each([
  [23, undefined],
  [25, 'approved'],
])('a landing of %i hours ago leaves the next decision %s under perDay', (hours, state) => {
  const { broker, approve, raise } = ruledWork();
  approve();
  const endedAt = new Date(Date.now() - hours * 3600_000).toISOString();
  broker.run("UPDATE decisions SET state = 'consumed'");
  broker.run('UPDATE tasks SET endedAt = ?', endedAt);

  expect(approve(raise('merge-gate', MERGE, 'T-1').id)?.state).toBe(state);
});

test('after two hours without an answer from the gate, the route is told, once', () => {
  const { broker, events } = ruledWork();
  onTestFinished(() => void vi.useRealTimers());
  const declinedAfter = (minutes: number) => {
    const decision = decisionById(broker, 'D-1');
    vi.setSystemTime(Date.parse(decision.raisedAt) + minutes * 60_000);
    followDecision(broker, decision);
    return events('rule.declined');
  };

  expect(declinedAfter(119)).toEqual([]);
  expect(declinedAfter(121)).toMatchObject([{ body: { reason: expect.stringContaining('waited too long') } }]);
  expect(declinedAfter(122)).toHaveLength(1);
});

test('while refused work cannot be measured, a rule takes nothing, and the route is told at the deadline', () => {
  const { broker, events, set } = ruledWork();
  set({ gate: { steps: [] }, autoLand: [{ ...RULE, paths: ['a.txt'] }] });
  for (const rule of projectFor(broker, 'app', 'main').autoLand ?? []) adoptRule(broker, 'app', rule, 'ada');
  onTestFinished(() => void vi.useRealTimers());
  const decision = decisionById(broker, 'D-1');
  expect(followDecision(broker, decision)).toBe(RULE.name);

  vi.setSystemTime(Date.parse(decision.raisedAt) + 121 * 60_000);

  expect(followDecision(broker, decision, false)).toBeUndefined();
  expect(events('rule.declined')).toHaveLength(1);
});

test.each([
  ['its author withdrew it', 'coder', false, []],
  ['someone else closed it', 'ada', false, ['T-1']],
  ['its author withdrew it while it was on hold', 'coder', true, ['T-1']],
])('the same change comes back in a new task after %s', (_, closer, held, stopped) => {
  const { broker, lock, who, submit } = ruledWork();
  if (held) holdTask(lock, who('ada'), { task: 'T-1', reason: 'Later' });
  closeTask(lock, who(closer), { task: 'T-1', reason: 'No' });

  submit();
  broker.run("INSERT INTO change_sizes VALUES ('T-2/1', 5, 'digest')");

  expect(stoppedIn(broker, taskById(broker, 'T-2'))).toEqual(stopped);
});

test('a restore from a backup switches the rules off', () => {
  const { broker } = ruledWork();
  expect(rulesAreOn(broker)).toBe(true);

  const since = { known: true, counters: [], rounds: [], revokedHashes: [], revokedInstances: [] };
  recordRestore(broker, new Date().toISOString(), since);

  expect(rulesAreOn(broker)).toBe(false);
});
