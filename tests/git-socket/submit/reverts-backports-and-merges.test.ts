import { expect, test } from 'vitest';
import type { Output } from '../../../src/protocol/client.js';
import { startDesk } from '../../client/desk-rig.js';
import { startTeam, type Team } from '../../support/team.js';
import { endsOf, enqueueTogether } from '../queue/steered-gate.js';

const project = 'app';
const protect = ['main', 'release'];

async function land(team: Team, round: Output<'request_review'>) {
  return team.land(await team.approve({ ...round, branch: '' }));
}

const filesOn = (team: Team, branch: string) => team.bare.git('ls-tree', '--name-only', branch);

test.each(['merge', 'squash', 'rebase'])(
  'under %s, a task of two commits from the middle of a batch is backported and reverted whole',
  async (strategy) => {
    const team = await startTeam({
      gate: { steps: [{ name: 'test', run: 'true' }], batch: 3 },
      project: { protect, strategy },
    });
    const { coder, human } = team;
    await human.create_branch({ project, branch: 'release', commit: 'main' });
    const first = await team.approved({ a: 'a' });
    const begun = await team.submit({ b1: 'b' });
    const middle = await team.approved({ b2: 'b' }, { branch: begun.branch, from: begun.commit });
    const last = await team.approved({ c: 'c' });
    await expect(coder.revert_task({ task: middle.task, reason: 'No' })).rejects.toThrow('T-2 has not landed');
    await endsOf(team, await enqueueTogether(team, [first, middle, last]));

    const backport = await human.backport_task({ task: middle.task, into: 'release' });
    expect(await team.bare.git('log', '-1', '--format=%an', backport.commit)).toBe('Author');
    expect((await coder.show_task({ task: backport.task })).authors).toEqual(['coder', 'human']);
    await land(team, backport);
    expect(await filesOn(team, 'release')).toBe('README.md\nb1\nb2');
    await expect(coder.backport_task({ task: middle.task, into: 'release' })).rejects.toThrow('release already has');

    const reason = 'Broken\n\nLandgate-Task: T-1';
    const revert = await coder.revert_task({ task: middle.task, reason });
    expect(await team.bare.git('log', '-1', '--format=%an%(trailers)', revert.commit)).toBe('coder');
    expect(await human.revert_task({ task: middle.task, reason })).toMatchObject({
      candidate: revert.candidate,
      warnings: [{ code: 'already-open' }],
    });
    await land(team, revert);
    expect(await filesOn(team, 'main')).toBe('README.md\na\nc');
    await expect(coder.revert_task({ task: middle.task, reason })).rejects.toMatchObject({ code: 'nothing-to-land' });
    expect((await coder.show_task({ task: revert.task })).origin).toMatchObject({ kind: 'revert', source: 'T-2' });
    expect((await coder.show_task({ task: middle.task })).derived).toEqual([
      { task: backport.task, kind: 'backport', into: 'release', state: 'landed' },
      { task: revert.task, kind: 'revert', into: 'main', state: 'landed' },
    ]);
  },
);

test('a conflict opens the task, and start and submit are all that its caller needs to mend it', async () => {
  const { team, work, start, submit, job, read } = await startDesk({ files: { f: '0\n' }, project: { protect } });
  const { coder } = team;
  await team.human.create_branch({ project, branch: 'release', commit: 'main' });
  await team.land(await team.approved({ f: '1\n', extra: 'kept\n' }, { by: 'human' }));
  await team.land(await team.approved({ f: '2\n' }));
  await team.land(await team.approved({ f: 'r\n' }, { into: 'release' }));
  const mend = async (task: string, f: string) => {
    expect(await start(task)).toMatchObject({ conflicts: ['f'] });
    expect(read('f')).toContain('<<<<<<<');
    await expect(submit()).rejects.toMatchObject({ code: 'merge-conflict' });
    work.write({ f });
    const round = await submit();
    expect(round).toMatchObject({ task, warnings: [] });
    await land(team, round);
  };

  const conflict = {
    code: 'merge-conflict',
    fields: { task: 'T-4', paths: ['f'] },
    next: expect.stringContaining('landgate start T-4'),
  };
  await expect(coder.backport_task({ task: 'T-1', into: 'release' })).rejects.toMatchObject(conflict);
  await team.restart();
  await expect(coder.backport_task({ task: 'T-1', into: 'release' })).rejects.toMatchObject(conflict);
  expect(await coder.show_task({ task: 'T-4' })).toMatchObject({ waitingOn: ['coder'], authors: ['coder', 'human'] });
  await mend('T-4', 'r1\n');
  expect([await team.fileAt('f', 'release'), await team.fileAt('extra', 'release')]).toEqual(['r1', 'kept']);

  expect(await work.git('log', '-1', '--format=%an: %s')).toBe('Author: Change f, extra (backport of T-1)');

  await expect(team.human.propose_merge({ project, from: 'release', into: 'main' })).rejects.toThrow('T-5 is open');
  await team.human.task_reassign({ task: 'T-5', to: 'coder' });
  await mend('T-5', 'r2\n');
  expect(await team.bare.git('merge-base', 'main', 'release')).toBe(await team.tip('release'));

  await start();
  await expect(coder.revert_task({ task: 'T-1', reason: 'Wrong' })).rejects.toThrow('T-6 is open');
  expect(await job('Unrelated', { other: 'o' })).toMatchObject({ task: 'T-7' });
  await mend('T-6', 'r0\n');
  expect(await filesOn(team, 'main')).toBe('f');
});

test('two branches that are merged into each other at once, twice over, go on merging', async () => {
  const team = await startTeam({ project: { protect, strategy: 'squash' } });
  await team.human.create_branch({ project, branch: 'release', commit: 'main' });
  const propose = (from: string, into: string) => team.coder.propose_merge({ project, from, into });
  await expect(propose('main', 'main')).rejects.toMatchObject({ code: 'invalid-request' });
  await expect(propose('work', 'main')).rejects.toMatchObject({ code: 'not-protected' });
  await expect(propose('release', 'main')).rejects.toMatchObject({ code: 'nothing-to-land' });

  for (const round of [1, 2, 3]) {
    await team.land(await team.approved({ m: `${round}` }));
    await team.land(await team.approved({ r: `${round}` }, { into: 'release' }));
    const crossing = [await propose('release', 'main'), await propose('main', 'release')];
    for (const merge of crossing) await land(team, merge);
    expect([await team.fileAt('r'), await team.fileAt('m', 'release')]).toEqual([`${round}`, `${round}`]);
    expect((await team.bare.git('merge-base', '--all', 'main', 'release')).split('\n')).toHaveLength(2);
  }
});

test('with requireTask, only one who may open tasks has a change written, and union rules apply to it', async () => {
  const merges = [{ paths: ['NEWS'], with: 'union' }];
  const team = await startTeam({ files: { NEWS: 'News\n' }, project: { protect, merges } });
  await team.human.create_branch({ project, branch: 'release', commit: 'main' });
  await team.land(await team.approved({ NEWS: 'News\nmain\n' }));
  await team.land(await team.approved({ NEWS: 'News\nrelease\n' }, { into: 'release' }));
  await team.human.set_project({ project, settings: { requireTask: true } });
  const merge = { project, from: 'release', into: 'main' };

  await expect(team.coder.propose_merge(merge)).rejects.toMatchObject({ code: 'task-required' });
  await land(team, await team.human.propose_merge(merge));
  expect(await team.fileAt('NEWS')).toBe('News\nmain\nrelease');
});

test('a backport keeps authors and footers, and takes further rounds once its branch has moved', async () => {
  const { team, work, start, sync, submit } = await startDesk({ project: { protect, strategy: 'squash' } });
  const { coder, human } = team;
  await human.create_branch({ project, branch: 'release', commit: 'main' });
  await start();
  await work.commit({ f: 'new\n' }, 'Begin\n\nThe cause.\n\nBREAKING CHANGE: f is new\n\nRefs: #1');
  await work.git('commit', '--allow-empty', '--author=Second <second@example.test>', '--message=Finish');
  await land(team, await submit());
  const { task } = await coder.backport_task({ task: 'T-1', into: 'release' });
  await team.land(await team.approved({ f: 'other\n' }, { into: 'release' }));

  await start(task);
  expect(await sync()).toMatchObject({ into: 'release', conflicts: ['f'] });
  work.write({ f: 'both\n' });
  const round = await submit();
  expect(round.candidate).toBe('T-2/2');
  await land(team, round);

  const landed = await team.bare.git('log', '-1', '--format=%an%n%B', 'release');
  expect(landed).toMatch(/^Author\n.*The cause.*\nBREAKING CHANGE: f is new\n\nRefs: #1\n.*Co-authored-by: Second/s);
  const revert = (reason: string) => human.revert_task({ task: 'T-1', reason });
  const [one, other] = await Promise.all([revert('Too soon'), revert('Asked at the same moment')]);
  expect(other.candidate).toBe(one.candidate);
  await land(team, one);
  await land(team, await human.backport_task({ task: 'T-1', into: 'main' }));
  expect(await team.fileAt('f')).toBe('new');
});
