import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { taskLines } from '../../src/cli/views/task.js';
import { scratchFolder } from '../support/team.js';
import { startDesk } from './desk-rig.js';

const BOTH = [
  { path: 'index', with: 'regenerate' },
  { path: 'log', with: 'union' },
];

test.each(['merge', 'rebase'])(
  'under %s, sync combines files as a landing would, and an approval carries only to those very files',
  async (strategy) => {
    const { team, work, start, job, sync, submit, read } = await startDesk({
      files: { '.gitattributes': 'log merge=union\n', log: 'old\n', index: '' },
      project: { strategy, merges: [{ paths: ['index'], with: 'regenerate', run: 'echo src/* > index' }] },
    });
    const landOther = async (name: string) => {
      const log = `${await team.fileAt('log')}\n${name}\n`;
      await team.land(await team.approved({ [`src/${name}`]: '', index: name, log }));
    };
    await start();
    const { task, candidate } = await job('Mine', { 'src/mine': '', index: 'mine', log: 'old\nmine\n' });
    await team.reviewer.give_verdict({ candidate, verdict: 'approve' });
    await landOther('one');

    const synced = await sync();

    expect(synced).toMatchObject({ state: 'merged', rebased: strategy === 'rebase', combined: BOTH.toReversed() });
    expect([read('log'), read('index')]).toEqual(['old\none\nmine\n', 'src/mine src/one\n']);
    expect(await work.git('status', '--porcelain')).toBe('');
    await submit();
    const carried = await team.coder.show_task({ task });
    expect(carried).toMatchObject({ missingReviews: [], rounds: [{ combined: [] }, { combined: BOTH }] });
    expect(JSON.stringify(taskLines(carried))).toContain('index (regenerate), log (union)');

    await landOther('two');
    await sync({ hasShell: true });
    await job('Slip something in', { index: `${read('index')}slipped\n` });
    expect((await team.coder.show_task({ task })).missingReviews).toHaveLength(1);
  },
);

test('sync runs no unreviewed code outside a sandbox unless its caller could, and a failure loses nothing', async () => {
  const ran = join(scratchFolder(), 'ran');
  const { team, work, start, job, sync, read } = await startDesk({
    files: { '.gitattributes': 'log merge=union\n', log: 'a\nb\n', index: '' },
    project: { merges: [{ paths: ['index'], with: 'regenerate', run: `touch '${ran}'; echo no index today; exit 3` }] },
  });
  await start();
  const { task, candidate } = await job('Mine', { index: 'mine\n' });
  await team.land(await team.approved({ index: 'theirs\n', log: 'a\n' }));
  const conflicted = { state: 'conflicts', conflicts: ['index'], combined: [] };

  expect(await sync()).toMatchObject({ ...conflicted, next: expect.stringContaining('Make “index” again') });
  expect(existsSync(ran)).toBe(false);

  await work.git('merge', '--abort');
  expect(await sync({ hasShell: true })).toMatchObject({
    ...conflicted,
    next: expect.stringContaining('3: no index today'),
  });
  expect(read('index')).toMatch(/mine\n=+\ntheirs/);

  rmSync(ran);
  await work.git('merge', '--abort');
  await job('Edit the log', { log: 'a\nb\nmine\n' });
  expect(await sync({ hasShell: true })).toMatchObject({ conflicts: ['index', 'log'] });
  expect(existsSync(ran)).toBe(false);

  // The service, too, runs nothing to compare a round with one that nobody has approved.
  await job('Mend', { index: 'both\n', log: 'a\nb\nmine\n' }, { task });
  await team.land(await team.approved({ index: 'again\n' }));
  await sync();
  expect((await job('Mend again', { index: 'all\n' })).candidate).not.toBe(candidate);
  expect(existsSync(ran)).toBe(false);
});

test('under rebase, sync keeps each commit, goes on with the rules after a mend, and drops nothing', async () => {
  const { team, work, start, job, sync, submit, read } = await startDesk({
    files: { a: '0\n', log: '' },
    project: { strategy: 'rebase', merges: [{ paths: ['log'], with: 'union' }] },
  });
  const subjects = async () => (await work.git('log', '--reverse', '--format=%s', `${await team.tip()}..`)).split('\n');
  const { branch } = await start();
  await work.commit({ a: 'mine\n' }, 'First');
  await job('Second', { log: 'mine\n' });
  await team.land(await team.approved({ a: 'theirs\n', log: 'theirs\n' }));

  expect(await sync()).toMatchObject({ state: 'conflicts', conflicts: ['a'], rebased: true });
  await expect(sync()).rejects.toMatchObject({ code: 'workspace-dirty', message: expect.stringContaining('A sync') });
  work.write({ a: 'both\n' });
  const mended = await submit();
  expect([mended.branch, await subjects(), read('log')]).toEqual([branch, ['First', 'Second'], 'theirs\nmine\n']);

  await work.commit({ a: 'later\n', log: 'theirs\nmine\nlater\n' }, 'Later');
  await team.land(await team.approved({ b: '' }));
  await team.land(await team.approve(mended));
  await team.land(await team.approved({ log: 'Log\ntheirs\nmine\n' }));
  expect(await sync()).toMatchObject({ state: 'merged', combined: [] });
  expect(await subjects()).toEqual(['Later']);

  await team.land(await team.approved({ c: '' }));
  await work.script('git fetch -q origin && git merge -q --no-commit origin/main');
  await work.commit({ slipped: 'in' }, 'Merge');
  expect((await submit()).warnings).toMatchObject([{ paths: ['slipped'] }]);
  expect((await sync()).next).toContain('Your commits became one');
  await team.land(await team.approve(await submit()));
  expect([await team.fileAt('slipped'), await team.fileAt('a')]).toEqual(['in', 'later']);
});
