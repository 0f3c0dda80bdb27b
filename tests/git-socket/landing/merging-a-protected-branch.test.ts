import { expect, test } from 'vitest';
import { startTeam, type Team } from '../../support/team.js';

/** Merges the branch into main in coder's clone, with these options of `git merge`, and submits that. */
async function submitMerge(team: Team, branch: string, options = '', start = 'origin/main') {
  const script = `git fetch -q && git checkout -q -B "$1" ${start} && git merge -q --no-ff --no-edit ${options} origin/release`;
  await (await team.clone()).script(`${script} && git push -qf origin "$1"`, branch);
  return { ...(await team.coder.request_review({ project: 'app', branch, into: 'main' })), branch };
}

test.each(['squash', 'rebase'])(
  'under %s, a merge of another protected branch keeps its ancestry',
  async (strategy) => {
    const project = { strategy, protect: ['main', 'release'], peoplePaths: ['secure'] };
    const team = await startTeam({ project, files: { version: '1\n', secure: 'open\n' } });
    await team.human.create_branch({ project: 'app', branch: 'release', commit: await team.tip() });
    const release = async (files: Record<string, string>) => team.land(await team.approved(files, { into: 'release' }));
    const holdsRelease = async () => (await team.bare.attempt('merge-base', '--is-ancestor', 'release', 'main')).ok;

    for (const version of ['2\n', '3\n']) {
      await release({ version });
      const work = await submitMerge(team, `bring-${version.trim()}`);
      expect(work.joins).toEqual([
        { branch: 'release', commit: await team.tip('release'), discarded: [], discardedCount: 0 },
      ]);
      await team.land(await team.approve(work));
      expect(await holdsRelease()).toBe(true);
    }

    await release({ secure: 'shut\n' });
    const plain = await team.approved({ other: 'x' });
    expect(plain.joins).toEqual([]);
    // The tree stays that of the approved round, so only the discarded path tells the two apart.
    const hidden = await submitMerge(team, plain.branch, '-s ours', plain.commit);
    expect(await team.coder.show_task({ task: hidden.task })).toMatchObject({ verdicts: [] });
    await team.coder.task_close({ task: hidden.task, reason: 'Not this way' });

    const [ours, again] = [
      await submitMerge(team, 'ours', '-s ours'),
      await submitMerge(team, 'again', '-s ours -m 2'),
    ];
    expect(ours.joins).toMatchObject([{ branch: 'release', discarded: ['secure'] }]);
    const approved = await team.approve(ours);
    expect(await team.human.show_decision({ decision: approved.decision })).toMatchObject({ resolvedBy: 'human' });
    await team.land(approved);
    expect([await holdsRelease(), await team.fileAt('secure')]).toEqual([true, 'open']);
    await expect(team.land(await team.approve(again))).rejects.toMatchObject({ code: 'nothing-to-land' });
  },
);
