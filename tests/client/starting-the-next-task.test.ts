import { expect, test } from 'vitest';
import { startDesk } from './desk-rig.js';

test('start gives each job a branch from the tip, loses no edit, returns to a task and prunes what landed', async () => {
  const { team, work, start, job, read, submit, sync } = await startDesk({ project: { strategy: 'squash' } });
  await start();
  const first = await job('First', { a: 'a\n' });
  work.write({ a: 'unsaved\n' });
  await expect(start()).rejects.toMatchObject({ code: 'workspace-dirty', fields: { paths: ['a'] } });
  expect(read('a')).toBe('unsaved\n');

  work.write({ a: 'a\n', b: 'b\n' });
  expect(await start()).toMatchObject({ commit: await team.tip(), carried: ['b'], pruned: [] });
  const second = await submit({ message: 'Second' });
  expect(second).toMatchObject({ candidate: 'T-2/1', stackedOn: null, added: ['b'] });

  expect(await start('T-1')).toMatchObject({ branch: first.branch, commit: first.commit });
  await team.land(await team.approve(await job('Mend', { a: 'mended\n' })));
  await team.land(await team.approve(second));
  await work.commit({ later: 'never submitted' });
  await work.git('switch', second.branch);
  expect((await sync()).pruned).toEqual([]);
  expect(await work.git('rev-parse', 'HEAD')).toBe(await team.tip());
  expect((await start()).pruned).toEqual([second.branch]);
  await expect(start('T-1')).rejects.toMatchObject({ code: 'task-closed' });
});

test('a second job is warned of, and stacking it afterwards gives the first its approval back', async () => {
  const { team, start, job, submit } = await startDesk();
  await start();
  const first = await team.approve(await job('First', { a: 'a' }));
  const mixed = await job('Second', { b: 'b' });
  expect(mixed).toMatchObject({ candidate: 'T-1/2', warnings: [{ code: 'second-job', with: 'T-1/1' }] });

  const parted = { candidate: 'T-2/1', stackedOn: 'T-1/3', base: first.commit };
  expect(await submit({ stack: true })).toMatchObject(parted);
  expect(await submit({ stack: true })).toMatchObject(parted);
  expect(await team.coder.show_task({ task: 'T-2' })).toMatchObject({ title: 'Second' });
  expect(await team.coder.show_task({ task: 'T-1' })).toMatchObject({ verdicts: [{ carriedFrom: 'T-1/1' }] });

  await start('T-1');
  expect(await job('More', { c: 'c' })).toMatchObject({ candidate: 'T-1/4' });
});

test('a stacked job leaves the approved one ready to land, also by a push option', async () => {
  const { team, work, start, job } = await startDesk();
  await start();
  const first = await team.approve(await job('First', { a: 'a' }));
  await work.commit({ b: 'b' });
  const { stderr } = await work.attempt('push', '-o', 'submit', '-o', 'stack', 'origin', 'HEAD');

  expect(stderr).toContain('submitted T-2/1');
  expect(await team.land(first)).toMatchObject({ state: 'landed' });
  expect(await job('Mend', { b: 'mended' })).toMatchObject({ candidate: 'T-2/2' });
});

test('a submit takes the one assigned task, names several, and follows start', async () => {
  const { team, start, job } = await startDesk();
  const assign = (title: string, priority = 0) =>
    team.pm.task_create({ project: 'app', title, assignee: 'coder', priority });
  await assign('One');
  expect(await team.submit({ a: 'a' }, { title: 'Other' })).toMatchObject({ task: 'T-2' });
  expect(await team.submit({ b: 'b' })).toMatchObject({ task: 'T-1', warnings: [] });

  await assign('Three');
  await assign('Four', 1);
  expect((await team.submit({ c: 'c' })).warnings).toMatchObject([
    { code: 'assigned-task', message: expect.stringContaining('T-3, T-4') },
  ]);
  expect(await start()).toMatchObject({ task: 'T-4', branch: 'coder/T-4' });
  expect(await job('Four', { d: 'd' })).toMatchObject({ candidate: 'T-4/1' });
});
