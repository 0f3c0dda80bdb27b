import { expect, test } from 'vitest';
import { arbiterAwaitsFlags, flagOutcome } from '../../../src/broker/flags/arbiter-wait.js';
import { flagAnswers } from '../../../src/broker/flags/flag-answers.js';
import { taskById } from '../../../src/broker/tasks/tasks.js';
import { MERGE } from '../../../src/protocol/actions.js';
import { FLAG_KINDS } from '../../../src/protocol/flags.js';
import { commit, openRecord } from '../record-rig.js';

const testPaths = ['tests'];
const instances = { cto: { role: 'cto', builtin: true } };

/** T-1/1 waits for a built-in arbiter in D-1. The checks that are not named have said no; a pending one has no row. */
function checkedRound(states: Record<string, string>, project: Record<string, unknown> = { testPaths }) {
  const record = openRecord({ project, instances, arbiters: { technical: 'cto' } });
  const { broker } = record;
  record.submit();
  record.raise('merge-gate', MERGE, 'T-1');
  for (const kind of FLAG_KINDS.filter((one) => states[one] !== 'pending'))
    broker.insert('flag_checks', { candidate: 'T-1/1', kind, state: states[kind] ?? 'clear' });
  return {
    ...record,
    outcome: () => flagOutcome(broker, taskById(broker, 'T-1'), 'T-1/1'),
    awaits: () => arbiterAwaitsFlags(broker, taskById(broker, 'T-1')),
  };
}

test('a no that was given under other testPaths is no answer, and a yes stands', () => {
  const { broker } = checkedRound({ 'tests-dropped': 'raised', secret: 'unanswered' });
  broker.run("UPDATE flag_checks SET testPaths = ? WHERE kind LIKE 'tests-%'", JSON.stringify(testPaths));
  const same = { raised: ['tests-dropped'], pending: [], unanswered: ['secret'] };

  expect(flagAnswers(broker, { testPaths }, 'T-1/1')).toEqual(same);
  expect(flagAnswers(broker, { testPaths: ['spec'] }, 'T-1/1')).toEqual({ ...same, pending: ['tests-weakened'] });
});

test.each<[Record<string, string>, object]>([
  [{}, { is: 'clear' }],
  [{ secret: 'pending' }, { is: 'pending' }],
  [
    { secret: 'raised', 'large-file': 'raised', 'path-collision': 'unanswered' },
    { is: 'stopped', reason: 'T-1/1 is flagged: secret, large-file.' },
  ],
  [
    { secret: 'unanswered', 'large-file': 'unanswered', 'tests-dropped': 'pending' },
    { is: 'stopped', reason: 'It is not known whether to flag T-1/1: secret, large-file.' },
  ],
])('to a built-in arbiter, %j means %j', (states, expected) => {
  const { outcome, awaits } = checkedRound(states);

  expect(outcome()).toEqual(expected);
  expect(awaits()).toBe(outcome().is === 'pending');
});

test.each([
  ['green', 0, 'pending'],
  ['red', 1, 'pending'],
  ['red', 0, 'stopped'],
  ['unavailable', 0, 'stopped'],
])('after a gate run that was %s (on a red tip: %i), a check of the tests is %s', (state, tipRed, is) => {
  const { broker, outcome } = checkedRound({ 'tests-weakened': 'pending' });
  const subject = { project: 'app', branch: 'main', purpose: 'early', base: commit(0), commit: commit(1) };
  broker.insert('gate_runs', { ...subject, tree: 'tree', digest: 'digest', stepNames: [], state, tipRed });
  broker.run("UPDATE candidates SET gateRun = 'G-1'");

  expect(outcome()).toEqual(is === 'pending' ? { is } : { is, reason: expect.stringContaining('G-1 did not pass') });
});

test('flags bind no arbiter in a project that does not check its tests, or once a person has approved the round', () => {
  expect(checkedRound({ secret: 'raised' }, {}).outcome().is).toBe('clear');
  const { outcome, verdict, broker } = checkedRound({ secret: 'raised' });

  verdict('reviewer', 'approve');
  broker.business.instances.delete('reviewer');
  expect(outcome().is).toBe('stopped');
  verdict('ada', 'approve');
  expect(outcome().is).toBe('clear');
});

type Round = ReturnType<typeof checkedRound>;

test.each<[string, (round: Round) => unknown]>([
  ['the arbiter is an agent', ({ change }) => change({ project: { testPaths } })],
  ['the decision is with people', ({ broker }) => broker.run("UPDATE decisions SET route = 'anyone'")],
  ['it waits for a rule', ({ broker }) => broker.run('UPDATE decisions SET untold = 1')],
  ['it is resolved', ({ resolve }) => resolve('cto', 'D-1')],
  ['a new round has none', ({ submit }) => submit()],
])('no built-in arbiter awaits the checks if %s', (_, alter) => {
  const round = checkedRound({ secret: 'pending' });

  alter(round);

  expect(round.awaits()).toBe(false);
});
