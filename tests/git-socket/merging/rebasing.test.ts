import { expect, test } from 'vitest';
import { verifyClone } from '../../../src/git/verify-clone.js';
import { LIMITS } from '../../../src/protocol/limits.js';
import { startSigning } from '../../../src/upkeep/verify/signing-key.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { expectLandedOnce, moveApart, wrapGit } from '../../stories/faults/fault-rig.js';
import { startTeam, type Team } from '../../support/team.js';
import { moveByHand } from '../../upkeep/record-editing.js';
import { commitsOn, type Entries, submitCommit } from '../landing/plumbing.js';
import { endsOf, enqueueTogether, MAIN, runLines, until } from '../queue/steered-gate.js';

const project = { strategy: 'rebase' };

/** One commit for each of the changes, named after the branch and written by an author of that name. */
async function submitLine(team: Team, branch: string, from: string, ...changes: Entries[]) {
  const commits = changes.map((entries, n): Parameters<typeof commitsOn>[2] => [
    entries,
    { message: `${branch} ${n + 1}`, author: `${branch} <${branch}@example.test>` },
  ]);
  return submitCommit(team, branch, await commitsOn(team.source, from, ...commits));
}

const history = async ({ bare }: Team) => (await bare.git('log', '--reverse', '--format=%an: %s', 'main')).split('\n');

test('a stack and another task land as one signed batch, with every commit and in a line', async () => {
  const team = await startTeam({ project, gate: { steps: [{ name: 'test', run: 'true' }], batch: 4 } });
  const signing = await startSigning(team.home);
  const lower = await submitLine(team, 'lower', 'main', { a: '1' }, { a: '2' });
  const upper = await submitLine(team, 'upper', lower.commit, { a: '3' }, {}, { b: '1' });
  const other = await submitLine(team, 'other', 'main', { c: '1' });
  const works = [await team.approve(other), await team.approve(lower), await team.approve(upper)];

  expect(await endsOf(team, await enqueueTogether(team, works))).toEqual(['landed', 'landed', 'landed']);

  expect(await runLines(team)).toEqual([`landing ${upper.candidate} green`]);
  expect(await history(team)).toEqual([
    'Author: Start',
    'other: other 1',
    'lower: lower 1',
    'lower: lower 2',
    'upper: upper 1',
    'upper: upper 2',
    'upper: upper 3',
  ]);
  expect((await team.bare.git('log', '--format=raw', 'main')).match(/^gpgsig/gm)).toHaveLength(6);
  await expectLandedOnce(team, works);
  const question = { folder: team.bare.folder, keys: [`${signing.signing && signing.key}.pub`] };
  expect(await verifyClone(question)).toMatchObject({ landings: 3, unsigned: [{ commits: 1 }] });
  await team.stop();
  await moveByHand(team.bare, 'main~');
  await expect(verifyClone(question)).rejects.toThrow(/is not a landing that this key signed/);
});

test('a rebase is refused where a commit conflicts, a merge holds an edit, or the commits are too many', async () => {
  const team = await startTeam({ project, files: { a: '0\n' } });
  const there = await submitLine(team, 'there', 'main', { a: '1\n' }, { a: '0\n', b: '1' });
  await team.land(await team.approved({ a: '2\n' }));
  const tip = await team.tip();
  const [left, right] = [
    await commitsOn(team.source, 'main', [{ l: '' }]),
    await commitsOn(team.source, 'main', [{ r: '' }]),
  ];
  const edited = await commitsOn(team.source, left, [{ r: '', slipped: '' }]);
  const merge = await team.source.git('commit-tree', '-p', left, '-p', right, '-m', 'Merge', `${edited}^{tree}`);
  const merged = await submitCommit(team, 'merged', merge);
  const long = await submitLine(
    team,
    'long',
    'main',
    ...Array.from({ length: LIMITS.rebasedCommits + 1 }, (_, n) => ({ n: `${n}` })),
  );

  expect(merged.warnings).toMatchObject([{ code: 'merge-conflict', paths: ['slipped'] }]);
  for (const [work, refusal] of [
    [there, { code: 'merge-conflict', message: expect.stringContaining('its commit'), fields: { paths: ['a'] } }],
    [merged, { code: 'merge-conflict', fields: { paths: ['slipped'] } }],
    [long, { code: 'limit-exceeded' }],
  ] as const)
    await expect(team.land(await team.approve(work))).rejects.toMatchObject(refusal);
  expect(await team.tip()).toBe(tip);
});

test('a file that has a merge rule stops no rebase, also where a merge commit has mended it by hand', async () => {
  const team = await startTeam({
    project: { ...project, merges: [{ paths: ['log'], with: 'union' }] },
    files: { log: 'Next\n' },
  });
  for (const [name, onTip, mended] of [
    ['reordered', 'Next\ntheirs\n', 'Next\nreordered\ntheirs\n'],
    ['released', '1.0\n', 'released\n1.0\n'],
  ] as const) {
    const own = await commitsOn(team.source, await team.tip(), [
      { log: `${await team.fileAt('log')}\n${name}\n` },
      { message: name },
    ]);
    await team.land(await team.approved({ log: onTip }));
    await team.source.git('fetch', '--quiet', team.bare.folder, 'main');
    const tree = `${await commitsOn(team.source, 'FETCH_HEAD', [{ log: mended }])}^{tree}`;
    const merge = await team.source.git('commit-tree', '-p', own, '-p', 'FETCH_HEAD', '-m', 'Merge', tree);

    await team.land(await team.approve(await submitCommit(team, name, merge)));

    expect([`${await team.fileAt('log')}\n`, (await history(team)).at(-1)]).toEqual([mended, `Author: ${name}`]);
    await team.source.git('fetch', '--quiet', team.bare.folder, 'main');
  }
});

test('a rebase that a kill left unrecorded is recorded once, with the files that it combined', async () => {
  const git = wrapGit();
  const team = await startTeam({
    project: { ...project, merges: [{ paths: ['log'], with: 'union' }] },
    files: { log: '' },
  });
  const first = await team.approved({ log: 'first\n' });
  const second = await team.approve(await submitLine(team, 'second', 'main', { log: 'second\n' }, { a: '1' }));
  await team.land(first);
  const service = await moveApart(team);
  git.misbehave('echo "$request" | ask >/dev/null; hold; exit');
  await service.land(second, false);
  await git.held();
  service.signal('SIGKILL', 'group');
  await service.ended;

  await team.restart();

  await until(() => expectLandedOnce(team, [first, second]));
  expect(await history(team)).toHaveLength(4);
  expect((await team.human.show_task({ task: second.task })).landing?.combined).toEqual([
    { path: 'log', with: 'union' },
  ]);
});

test('reconcile spends the decision of a rebase that it finds, also where rules made files, and of no other', async () => {
  const merges = [
    { paths: ['log'], with: 'union' },
    { paths: ['index'], with: 'regenerate', run: 'ls > index' },
  ];
  const team = await startTeam({ project: { ...project, merges }, files: { log: '', index: '' } });
  const changes = (name: string) => [{ log: `${name}\n` }, { [name]: '', index: name }];
  const [right, wrong] = [
    await team.approve(await submitLine(team, 'right', 'main', ...changes('right'))),
    await team.approve(await submitLine(team, 'wrong', 'main', ...changes('wrong'))),
  ];
  await team.land(await team.approved({ log: 'first\n', index: 'first' }));
  const last = ({ task, candidate, decision }: typeof right) => ({
    message: `Last\n\nLandgate-Commits: 2\nLandgate-Task: ${task}\nLandgate-Candidate: ${candidate}\nLandgate-Decision: ${decision}`,
  });
  await team.source.git('fetch', '--quiet', team.bare.folder, 'main:landed');
  const found = await commitsOn(
    team.source,
    'landed',
    [{ log: 'first\nright\n' }],
    [{ right: '', index: 'made' }, last(right)],
    [{ log: 'first\nright\nwrong\nand more\n' }],
    [{ wrong: '' }, last(wrong)],
  );
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'fetch', '--quiet', team.source.folder, `${found}:main`);

  const reconciled = await team.human.reconcile({ ...MAIN, choice: 'accept', reason: 'From the mirror' });

  expect(reconciled.spent).toEqual([right.decision]);
  expect((await team.human.show_task({ task: right.task })).landing?.combined).toEqual([
    { path: 'index', with: 'regenerate' },
    { path: 'log', with: 'union' },
  ]);
  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: 2 }]);
});
