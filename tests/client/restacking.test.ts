import { expect, test } from 'vitest';
import { watchGit } from '../git-socket/landing/plumbing.js';
import { startTeam } from '../support/team.js';
import { startDesk } from './desk-rig.js';

test('a whole stack follows its base when that is amended, landed and closed', async () => {
  const { team, work, start, job, submit, restack, sync, read } = await startDesk({ project: { strategy: 'squash' } });
  await start();
  await job('Bottom', { line: 'one\n' });
  await job('Middle', { line: 'two\n' }, { stack: true });
  await job('Top', { top: 'top\n' }, { stack: true });
  expect(await restack()).toMatchObject({ state: 'up-to-date' });

  await start('T-1');
  work.write({ line: 'ONE\n' });
  await work.git('commit', '--all', '--amend', '--no-edit');
  const bottom = await submit();
  expect(bottom.warnings).toMatchObject([{ code: 'base-amended', with: 'T-2' }]);
  expect(await restack()).toMatchObject({ state: 'conflicts', conflicts: ['line'], submitted: [] });
  await expect(restack()).rejects.toMatchObject({ code: 'merge-conflict' });
  await expect(sync()).rejects.toMatchObject({ code: 'workspace-dirty' });
  work.write({ line: 'TWO\n' });
  expect(await restack()).toMatchObject({ state: 'restacked', submitted: ['T-2/2', 'T-3/2'] });

  await team.land(await team.approve(bottom));
  expect((await restack()).submitted).toEqual(['T-2/3', 'T-3/3']);
  await team.coder.task_close({ task: 'T-2', reason: 'Not wanted' });
  expect((await restack()).submitted).toEqual(['T-3/4']);
  await start('T-3');
  expect([read('line'), read('top')]).toEqual(['ONE\n', 'top\n']);
  expect(await submit()).toMatchObject({ candidate: 'T-3/4', base: await team.tip(), stackedOn: null });
});

test('restack submits a base that was amended here, keeps edits made in a merge, and a submit concludes it', async () => {
  const { work, start, job, submit, restack, read } = await startDesk();
  await start();
  await job('Bottom', { line: 'one\n' });
  await job('Top', { line: 'two\n' }, { stack: true });
  await start('T-1');
  const more = await job('More', { more: 'more\n' });
  await start('T-2');
  await work.git('merge', '--no-commit', more.commit);
  await job('Merge', { inMerge: 'kept\n' });

  await start('T-1');
  await work.commit({ line: 'ONE\n' });
  expect(await restack()).toMatchObject({ state: 'conflicts', submitted: ['T-1/3'] });
  work.write({ line: 'TWO\n' });
  expect(await submit()).toMatchObject({ candidate: 'T-2/3', stackedOn: 'T-1/3' });
  expect(read('inMerge')).toBe('kept\n');
});

test('a submit names the open tasks that it conflicts with, from one more git command however many they are', async () => {
  const team = await startTeam({ files: { shared: 'a\n\n\n\nz\n' } });
  await team.submit({ shared: 'a\n\n\n\nZ\n' });
  for (const text of ['1', '2', '3']) await team.submit({ shared: `${text}\n\n\n\nz\n` });
  const commandsDuring = watchGit([]);
  let warnings;

  const commands = await commandsDuring(async () => ({ warnings } = await team.submit({ shared: '4\n\n\n\nz\n' })));

  expect(warnings).toMatchObject(['T-2/1', 'T-3/1', 'T-4/1'].map((other) => ({ with: other, paths: ['shared'] })));
  expect(commands.filter((command) => command === 'merge-tree')).toHaveLength(1);
});
