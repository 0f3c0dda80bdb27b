import { expect, test } from 'vitest';
import { branchOf, isPausedFor } from '../../../src/broker/landing/branches.js';
import type { QueuedLanding } from '../../../src/broker/landing/landings.js';
import {
  branchesMatching,
  exemptionsFrom,
  exemptLandings,
  exemptTask,
  pauseBranches,
  pausesOf,
  resumeBranches,
} from '../../../src/broker/landing/pause-branch.js';
import { storeProtection } from '../../../src/broker/settings/protection.js';
import { checkSubmission, submitRound } from '../../../src/broker/tasks/submit-round.js';
import { closeTask } from '../../../src/broker/tasks/task-verbs.js';
import type { TaskId } from '../../../src/protocol/ids.js';
import { commit, openRecord, refusalOf } from '../record-rig.js';

/** T-2 is stacked on T-1, and both are aimed at main. */
function twoTasks() {
  const record = openRecord();
  const { broker, lock, who } = record;
  storeProtection(lock, { protect: ['main', 'release/*'], defaultBranch: 'main' });
  record.submit();
  const input = { project: 'app', branch: 'more' };
  const facts = { base: commit(1), commit: commit(2), commits: [commit(2)], subject: 'More', sameChange: false };
  const round = { ...facts, stackedOn: 'T-1/1' as const, paths: ['b.txt'], joins: [], combined: [] };
  submitRound(lock, who('coder'), input, checkSubmission(broker, who('coder'), input), round);
  return {
    ...record,
    pause: (pattern: string, reason?: string) => refusalOf(() => pauseBranches(lock, 'ada', pattern, reason)),
    resume: (pattern: string) => refusalOf(() => resumeBranches(lock, 'ada', pattern)),
    exempt: (task: TaskId) => refusalOf(() => exemptTask(lock, 'ada', { task, reason: 'Urgent' })),
    patterns: () => pausesOf(broker, 'app', 'main').map(({ pattern }) => pattern),
  };
}

test('a pause covers the protected branches that match, also those that are made later', () => {
  const { broker, pause, events } = twoTasks();

  expect([pause('release/*', 'Audit'), pause('work')?.code]).toEqual([undefined, 'not-protected']);
  expect([branchOf(broker, 'app', 'release/9').paused, branchOf(broker, 'app', 'main').paused]).toEqual([1, 0]);
  expect([branchesMatching(broker, 'app', 'ma*'), branchesMatching(broker, 'app', 'release/*')]).toEqual([
    ['main'],
    [],
  ]);
  expect(isPausedFor(broker, 'T-1')).toBe(false);
  expect(events('branch.paused')).toMatchObject([
    { actor: 'ada', subject: 'app:release/*', body: { branch: 'release/*', reason: 'Audit' } },
  ]);
});

test('a resume ends the pauses within its pattern, and never cuts into a wider one', () => {
  const { pause, resume, patterns, events } = twoTasks();
  expect([resume('main'), resume('work')?.code]).toEqual([undefined, 'not-protected']);
  for (const pattern of ['ma*', 'main']) pause(pattern);
  expect(patterns()).toEqual(['ma*', 'main']);

  resume('main');
  expect(resume('main')).toMatchObject({
    code: 'invalid-request',
    message: 'main is paused as a part of ma*.',
    next: expect.stringContaining('branch exempt'),
  });
  expect([resume('m*'), patterns()]).toEqual([undefined, []]);
  expect(events('branch.resumed').map(({ subject, body }) => `${subject} ${String(body.branch)}`)).toEqual([
    'app:main main',
    'app:ma* ma*',
  ]);
});

test.each([
  ['main', undefined, false],
  ['main', 'Audit', false],
  ['main', 'Release', true],
  ['ma*', 'Audit', true],
])('after an exemption, a pause of %s for %s stops the task again: %s', (pattern, reason, stops) => {
  const { broker, pause, exempt, events } = twoTasks();
  pause('main', 'Audit');
  expect(isPausedFor(broker, 'T-1')).toBe(true);
  for (const task of ['T-1', 'T-1'] as const) exempt(task);
  expect(exemptionsFrom(broker, pausesOf(broker, 'app', 'main')[0], 'main')).toEqual([
    { task: 'T-1', by: 'ada', reason: 'Urgent' },
  ]);
  expect(events('task.exempted')).toMatchObject([{ body: { patterns: ['main'], reason: 'Urgent' } }]);

  pause(pattern, reason);

  expect(isPausedFor(broker, 'T-1')).toBe(stops);
});

test('an exemption needs a pause, and in a stack begins with the lowest open task', () => {
  const { broker, lock, who, pause, exempt } = twoTasks();
  expect(exempt('T-1')).toMatchObject({
    code: 'invalid-request',
    message: 'main of app is not paused.',
    next: expect.stringContaining('task show T-1'),
  });
  pause('main');
  expect(exempt('T-2')).toMatchObject({
    code: 'base-not-landed',
    message: expect.stringContaining('built on T-1'),
    next: expect.stringContaining('branch exempt T-1'),
  });
  expect([exempt('T-1'), exempt('T-2')]).toEqual([undefined, undefined]);

  pause('main', 'Anew');
  closeTask(lock, who('human'), { task: 'T-1', reason: 'Not needed.' });
  expect([exempt('T-2'), isPausedFor(broker, 'T-2')]).toEqual([undefined, false]);
});

test('of a paused queue only exempt landings move, and none that is stacked on one that waits', () => {
  const { broker, pause, exempt } = twoTasks();
  const queue = [{ task: 'T-1' }, { task: 'T-2', stackedOn: 'T-1/1' }] as QueuedLanding[];
  const moving = () => exemptLandings(broker, queue).map(({ task }) => task);
  pause('main');

  expect(moving()).toEqual([]);
  exempt('T-1');
  expect(moving()).toEqual(['T-1']);
  exempt('T-2');
  expect(moving()).toEqual(['T-1', 'T-2']);
  broker.run("DELETE FROM exemptions WHERE task = 'T-1'");
  expect(moving()).toEqual([]);
});
