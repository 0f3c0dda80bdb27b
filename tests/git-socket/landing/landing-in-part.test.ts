import { describe, expect, test } from 'vitest';
import { startTeam, type Team } from '../../support/team.js';
import { endsOf, enqueueTogether } from '../queue/steered-gate.js';
import { commitsOn, filesOn, submitCommit, watchGit } from './plumbing.js';

/** The first commit adds `feature` and `debug`. The second deletes `debug`, and is submitted and approved. */
async function approveBoth(team: Team) {
  const first = await commitsOn(team.source, 'main', [{ feature: 'feature', debug: 'debug' }]);
  const second = await commitsOn(team.source, first, [{ debug: null }]);
  return { first, both: await team.approve(await submitCommit(team, 'both', second)) };
}

const landCommit = async (team: Team, branch: string, commit: string) =>
  team.land(await team.approve(await submitCommit(team, branch, commit)));

const OVERTAKEN = {
  code: 'merge-conflict',
  fields: { paths: ['debug'] },
  next: expect.stringContaining('Submit the same commit again'),
};

describe.each(['merge', 'squash'])('under %s', (strategy) => {
  test.each([
    ['by itself', {}],
    ['under other work', { other: 'other' }],
  ])('a deletion is not lost when the commit before it lands %s', async (_, more) => {
    const team = await startTeam({ project: { strategy } });
    const { first, both } = await approveBoth(team);
    await landCommit(team, 'first', 'other' in more ? await commitsOn(team.source, first, [more]) : first);

    await expect(team.land(both)).rejects.toMatchObject(OVERTAKEN);

    const again = await submitCommit(team, 'both', both.commit);
    expect(again).toMatchObject({ candidate: 'T-1/2', base: first, warnings: [] });
    expect((await team.reviewer.read_diff({ candidate: again.candidate })).files).toMatchObject([
      { path: 'debug', status: 'deleted' },
    ]);
    expect((await submitCommit(team, 'both', both.commit)).candidate).toBe('T-1/2');
    await team.land(await team.approve(again));
    expect(await filesOn(team)).toEqual(['README.md', 'feature', ...Object.keys(more)]);
  });

  test('a commit that is only ahead in the queue counts as landed', async () => {
    const team = await startTeam({ project: { strategy } });
    const { first, both } = await approveBoth(team);
    const alone = await team.approve(await submitCommit(team, 'first', first));

    expect(await endsOf(team, await enqueueTogether(team, [alone, both]))).toEqual(['landed', 'merge-conflict']);
  });

  test('a commit that has landed under its own undoing does not land again', async () => {
    const team = await startTeam({ project: { strategy } });
    const { first, both } = await approveBoth(team);
    const alone = await team.approve(await submitCommit(team, 'first', first));
    await team.land(both);

    await expect(team.land(alone)).rejects.toMatchObject({ code: 'nothing-to-land', fields: { paths: ['debug'] } });
    await expect(submitCommit(team, 'first', first)).rejects.toMatchObject({ code: 'nothing-to-land' });
    expect(await filesOn(team)).toEqual(['README.md', 'feature']);
  });

  test('work whose first commit has landed keeps its round and lands, if nothing is lost', async () => {
    const team = await startTeam({ project: { strategy } });
    const first = await commitsOn(team.source, 'main', [{ a: 'a' }]);
    const both = await team.approve(
      await submitCommit(team, 'both', await commitsOn(team.source, first, [{ b: 'b' }])),
    );
    await landCommit(team, 'first', first);

    expect(await submitCommit(team, 'both', both.commit)).toMatchObject({ candidate: both.candidate, warnings: [] });
    await team.land(both);

    expect(await filesOn(team)).toEqual(['README.md', 'a', 'b']);
  });

  test('work that merged the tip between its commits is refused, and lands once it is synced and mended', async () => {
    const team = await startTeam({ project: { strategy } });
    const checkout = await team.clone();
    const first = await checkout.commit({ feature: 'feature', debug: 'debug' });
    await landCommit(team, 'other', await commitsOn(team.source, 'main', [{ other: 'other' }]));
    const sync = () => checkout.git('pull', '--quiet', '--no-rebase', '--no-edit', 'origin', 'main');
    await sync();
    const both = await team.approved({ debug: null }, { from: 'HEAD', branch: 'both' });
    await checkout.git('push', '--quiet', 'origin', `${first}:refs/heads/first`);
    const alone = await team.coder.request_review({ project: 'app', branch: 'first' });
    await team.land(await team.approve({ ...alone, branch: 'first' }));

    await expect(team.land(both)).rejects.toMatchObject({
      ...OVERTAKEN,
      next: expect.stringContaining('landgate sync'),
    });

    await sync();
    await checkout.git('rm', '--quiet', '--ignore-unmatch', 'debug');
    await team.land(await team.approved({}, { from: 'HEAD', branch: 'both' }));
    expect(await filesOn(team)).toEqual(['README.md', 'feature', 'other']);
  });
});

test('a commit that a person has put on the branch by hand counts as landed', async () => {
  const team = await startTeam();
  const { first, both } = await approveBoth(team);
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', 'refs/heads/main', first);
  await team.human.reconcile({ project: 'app', branch: 'main', choice: 'accept', reason: 'It was urgent.' });

  await expect(team.land(both)).rejects.toMatchObject(OVERTAKEN);
});

test('work that shares no commit with another task lands on a moved tip with no look at history', async () => {
  const commandsDuring = watchGit();
  const team = await startTeam();
  const twoCommits = await commitsOn(team.source, 'main', [{ a: 'a' }], [{ b: 'b' }]);
  const work = await team.approve(await submitCommit(team, 'work', twoCommits));
  await landCommit(team, 'other', await commitsOn(team.source, 'main', [{ other: 'other' }]));

  expect(await commandsDuring(() => team.land(work))).toEqual([]);
});

test.each([
  ['merges', true],
  ['never merges', false],
])('a submit of a reused branch that %s the tip costs the same after each squash', async (_, merges) => {
  const commandsDuring = watchGit();
  const team = await startTeam({ project: { strategy: 'squash' } });
  const checkout = await team.clone();
  const costs: string[][] = [];

  for (let round = 0; round < 5; round++) {
    if (merges) await checkout.git('pull', '--quiet', '--no-rebase', '--no-edit', 'origin', 'main');
    await checkout.commit({ 'a.txt': `${round}` });
    await checkout.git('push', '--quiet', 'origin', 'HEAD:refs/heads/work');
    const submit = () => team.coder.request_review({ project: 'app', branch: 'work' });
    costs.push(await commandsDuring(submit));
    await team.land(await team.approve({ ...(await submit()), branch: 'work' }));
  }

  expect(costs[2]).toContain('rev-list');
  expect(costs[4]).toEqual(costs[2]);
  expect(await team.fileAt('a.txt')).toBe('4');
});
