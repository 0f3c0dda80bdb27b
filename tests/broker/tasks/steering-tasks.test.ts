import { expect, test } from 'vitest';
import type { Action } from '../../../src/protocol/actions.js';
import { inbox, outcome, takeMail } from '../../support/outcomes.js';
import { type Member, startTeam, type Team, YES_OR_NO } from '../../support/team.js';

async function leave(team: Team, raiser: Member, action: Action, target: string) {
  const { id, route } = await raiser.raise_decision({ ...YES_OR_NO, action, target, domain: 'technical' });
  await team.as(route).resolve_decision({ decision: id, choice: 'yes' });
  return id;
}

const bodies = async (member: Member) => (await takeMail(member)).map(({ body }) => body);

test('only a pm or a person writes the fields of a task, whatever decision comes along', async () => {
  const team = await startTeam();
  const { task } = await team.pm.task_create({ project: 'app', title: 'Fix the form', assignee: 'cto' });
  const decision = await leave(team, team.coder, 'task.scope.change', task);

  for (const member of [team.coder, team.cto, team.as('chief-of-staff')]) {
    const attempts = [
      member.task_create({ project: 'app', title: 'Mine', decision }),
      member.task_close({ task, reason: 'No', decision }),
      member.task_reassign({ task, to: 'coder', decision }),
      member.task_priority({ task, priority: 9, decision }),
      member.task_hold({ task, reason: 'Wait', decision }),
    ];
    expect(await Promise.all(attempts.map(outcome))).toEqual(Array(5).fill('field-writer'));
  }
  expect(await team.coder.show_decision({ decision })).toMatchObject({ state: 'approved' });

  expect(await outcome(team.pm.task_priority({ task, priority: 5 }))).toBe('decision-required');
  const priority = { task, priority: 5, decision: await leave(team, team.pm, 'task.priority.change', task) };
  expect(await team.pm.task_priority(priority)).toMatchObject({ priority: 5 });
  expect(await outcome(team.pm.task_priority(priority))).toBe('decision-consumed');
  expect(await team.human.task_priority({ task, priority: -1 })).toMatchObject({ priority: -1 });
});

test('an assignee hears of its task and of changes to it, and alone writes its note', async () => {
  const team = await startTeam({ instances: { 'coder-2': 'coder' } });
  const other = team.as('coder-2');
  const { task } = await team.pm.task_create({ project: 'app', title: 'Form', scope: 'The form', assignee: 'coder' });

  expect(await bodies(team.coder)).toEqual(['T-1 in app is assigned to you: Form\nThe form']);
  expect(await team.coder.task_update({ task, note: 'Half way' })).toMatchObject({ note: 'Half way' });
  expect(await outcome(other.task_update({ task, note: 'Mine' }))).toBe('not-owner');
  expect(await outcome(team.coder.task_scope({ task, scope: 'Less' }))).toBe('decision-required');

  const decision = await leave(team, team.coder, 'task.scope.change', task);
  await takeMail(team.coder);
  await team.coder.task_scope({ task, scope: 'Less', decision });
  await team.human.task_scope({ task, scope: 'The form and its tests' });
  const work = await team.submit({ 'a.txt': 'a' }, { task });
  await team.pm.task_reassign({ task, to: 'coder-2' });

  expect(await bodies(team.coder)).toEqual([
    'human changed T-1: Form\nThe form and its tests',
    'pm gave T-1 to coder-2.',
  ]);
  expect(await takeMail(other)).toMatchObject([{ class: 'REQUEST', task }]);
  await expect(team.submit({ 'a.txt': 'b' }, { branch: work.branch })).rejects.toThrow('not-owner');
  expect(await team.submit({ 'a.txt': 'c' }, { by: 'coder-2', branch: work.branch })).toMatchObject({ task });
  expect(await team.pm.show_task({ task })).toMatchObject({ authors: ['coder', 'coder-2'], title: 'Form' });
});

test('an author withdraws a task that its submit opened, but not one that a pm opened', async () => {
  const team = await startTeam();
  const own = await team.submit({ 'a.txt': 'a' });
  const { task } = await team.pm.task_create({ project: 'app', title: 'Given', assignee: 'coder' });
  await team.submit({ 'b.txt': 'b' }, { task });

  expect(await outcome(team.cto.task_close({ task: own.task, reason: 'No' }))).toBe('field-writer');
  expect(await outcome(team.coder.task_close({ task, reason: 'No' }))).toBe('field-writer');
  expect(await team.coder.task_close({ task: own.task, reason: 'Wrong way' })).toMatchObject({ state: 'closed' });
  expect(await outcome(team.pm.task_reassign({ task: own.task, to: 'cto' }))).toBe('task-closed');

  team.editBusiness((business) => {
    business.projects.app.requireTask = true;
  });
  expect(await outcome(team.coder.request_review({ project: 'app', branch: own.branch }))).toBe('task-required');
});

test('tasks are listed by state and assignee, a page at a time, and a refused one takes no id', async () => {
  const team = await startTeam();
  const create = (more = {}) => team.pm.task_create({ project: 'app', title: 'Work', ...more });
  const listed = async (filter = {}) => (await team.coder.list_tasks(filter)).tasks.map(({ task }) => task);

  expect(await outcome(create({ assignee: 'nobody' }))).toBe('not-found');
  expect(await outcome(create({ project: 'other' }))).toBe('not-found');
  expect(await outcome(create({ into: 'side' }))).toBe('not-protected');
  expect(await outcome(create({ title: '  ' }))).toBe('invalid-request');
  for (const assignee of ['coder', 'cto', 'coder', undefined]) await create({ assignee });
  await team.pm.task_close({ task: 't-1', reason: 'Done elsewhere' });

  expect(await listed()).toEqual(['T-4', 'T-3', 'T-2']);
  expect(await listed({ state: 'all', assignee: 'coder' })).toEqual(['T-3', 'T-1']);
  const { cursor } = await team.coder.list_tasks({ limit: 2 });
  expect(await team.coder.list_tasks({ limit: 2, cursor })).toMatchObject({ tasks: [{ task: 'T-2' }], cursor: null });
  expect(await inbox(team.pm)).toEqual(['task T-4']);
});

test('at each stage a task says whom it waits on, and tells that one what to do', async () => {
  const team = await startTeam();
  await Promise.all(['reviewer', 'merge-gate', 'cto'].map(team.tokenOf));
  const { task } = await team.pm.task_create({ project: 'app', title: 'Work', assignee: 'coder' });
  const expectStage = async (stage: string, instance: string, step: string) => {
    const next = expect.stringContaining(step);
    expect(await team.as(instance).show_task({ task })).toMatchObject({ stage, waitingOn: [instance], next });
    expect((await team.as(instance).show_inbox()).items).toMatchObject([{ next }]);
    expect(await team.pm.show_task({ task })).toMatchObject({ next: `Wait for ${instance}.` });
  };

  await expectStage('work', 'coder', 'landgate submit --task T-1');
  const { branch } = await team.submit({ 'a.txt': 'a' }, { task });
  await expectStage('review', 'reviewer', 'landgate review diff T-1/1');
  await team.reviewer.give_verdict({ candidate: 'T-1/1', verdict: 'changes', reason: 'No test' });
  await expectStage('changes', 'coder', 'landgate submit');
  const turn = team.reviewer.show_task({ task, wait: true });
  await team.submit({ 'a.txt': 'b' }, { branch });
  expect(await turn).toMatchObject({ stage: 'review', candidate: 'T-1/2' });
  await team.reviewer.give_verdict({ candidate: 'T-1/2', verdict: 'approve' });
  await expectStage('raise', 'merge-gate', 'landgate decision raise git.merge.protected T-1 --domain technical');
  const { id: decision } = await team.raise({ task });
  await expectStage('decision', 'cto', 'landgate decision resolve D-1');
  await team.cto.resolve_decision({ decision, choice: 'yes' });
  await expectStage('land', 'merge-gate', 'landgate land T-1 --decision D-1');
  const { commit } = await team.land({ task, decision });

  expect(await team.coder.show_task({ task })).toMatchObject({ state: 'landed', waitingOn: [], commit });
});

test('merge-gate is left alone while a task is held or objected to, and asked once when that ends', async () => {
  const team = await startTeam();
  await team.tokenOf('merge-gate');
  const { task, candidate } = await team.submit({ 'a.txt': 'a' });
  const hold = () => team.human.task_hold({ task, reason: 'After the release' });
  const release = () => team.human.task_release({ task });
  const verdict = (verdict: 'approve' | 'changes') =>
    team.reviewer.give_verdict({ candidate, verdict, reason: 'Read' });
  const toRaise = [expect.stringContaining('Raise git.merge.protected on T-1')];
  const toLand = [expect.stringContaining('Land T-1 with D-1')];

  await hold();
  expect(await bodies(team.coder)).toEqual(['human put T-1 on hold: After the release']);
  await verdict('approve');
  expect(await bodies(team.mergeGate)).toEqual([]);
  await release();
  expect(await bodies(team.mergeGate)).toEqual(toRaise);
  await release();
  expect(await bodies(team.mergeGate)).toEqual([]);

  const { id: decision } = await team.raise({ task });
  await team.cto.resolve_decision({ decision, choice: 'yes' });
  await takeMail(team.mergeGate);
  await hold();
  await release();
  expect(await bodies(team.mergeGate)).toEqual(toLand);
  await verdict('changes');
  await verdict('approve');
  expect(await bodies(team.mergeGate)).toEqual(toLand);

  await hold();
  expect(await outcome(team.land({ task, decision }))).toBe('task-held');
  await release();
  await verdict('approve');
  expect(await bodies(team.mergeGate)).toEqual(toLand);
  expect(await team.land({ task, decision })).toMatchObject({ state: 'landed' });
});

test('a hold and its release do not send a landing that failed its gate back to the queue', async () => {
  const team = await startTeam({ gate: 'test ! -f a.txt' });
  const work = await team.approved({ 'a.txt': 'a' });
  expect(await outcome(team.land(work))).toBe('gate-failed');
  await takeMail(team.mergeGate);

  await team.human.task_hold({ task: work.task, reason: 'Wait' });
  await team.human.task_release({ task: work.task });

  expect(await takeMail(team.mergeGate)).toEqual([]);
  expect(await team.coder.show_task({ task: work.task })).toMatchObject({
    waitingOn: ['coder'],
    lastRefusal: { code: 'gate-failed' },
  });
});
