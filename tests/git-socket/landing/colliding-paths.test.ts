import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mergeCandidate } from '../../../src/git-socket/landing/merge-candidate.js';
import type { CommitId } from '../../../src/protocol/ids.js';
import { type Checkout, makeSource, scratchFolder, startTeam } from '../../support/team.js';
import { endsOf, enqueueTogether } from '../queue/steered-gate.js';
import { commitsOn, type Entries, filesOn, submitEntries } from './plumbing.js';

const adding = (...paths: string[]): Entries => Object.fromEntries(paths.map((path) => [path, `${path}\n`]));

async function sides(source: Checkout, start: Entries, ours: Entries, theirs: Entries) {
  const base = (await commitsOn(source, 'main', [start])) as CommitId;
  const onto = (await commitsOn(source, base, [ours])) as CommitId;
  const commit = (await commitsOn(source, base, [theirs])) as CommitId;
  return () =>
    mergeCandidate(
      join(source.folder, '.git'),
      { base, commit },
      { onto, name: 'main', rules: { merges: [], tip: onto }, mayLandInPart: false },
    );
}

test('names that collide only once merged are a conflict, in either order, and no others are', async () => {
  const source = await makeSource(scratchFolder());
  const moved = { 'Setup.md': null, 'setup.md': 'Setup.md\n' };
  const cases: [start: Entries, one: Entries, other: Entries, collide: string[]][] = [
    [{}, adding('docs/Setup.md'), adding('docs/setup.md'), ['docs/Setup.md', 'docs/setup.md']],
    [adding('a/b/c'), adding('a/b/cafe\u0301'), adding('a/b/CAF\u00c9'), ['a/b/CAF\u00c9', 'a/b/cafe\u0301']],
    [{}, adding('Docs'), adding('docs/a'), ['Docs', 'docs']],
    [{}, adding('Docs/a'), adding('docs/b'), ['Docs', 'docs']],
    [adding('Docs/a', 'docs/b'), adding('Docs/x/c'), adding('docs/x/c'), ['Docs/x/c', 'docs/x/c']],
    [adding('old'), { old: null, New: 'old\n' }, adding('new'), ['New', 'new']],
    [{}, adding('ab', 'AB'), adding('Ab'), ['AB', 'Ab', 'ab']],

    [adding('Docs/a', 'docs/b'), adding('Docs/x/c'), adding('docs/x/d'), []],
    [adding('a', 'A'), adding('b'), adding('c'), []],
    [{}, adding('docs/a', 'docs/A'), adding('docs/b'), []],
    [adding('Setup.md'), moved, adding('other'), []],
    [adding('Setup.md'), moved, { 'Setup.md': 'edited\n' }, []],
    [{}, adding('same', 'a'), adding('same', 'b'), []],
    [{}, adding('"\\376"'), adding('"\\377"'), []],
  ];

  for (const [start, one, other, collide] of cases) {
    for (const merge of [await sides(source, start, one, other), await sides(source, start, other, one)]) {
      expect((await merge()).obstacle?.paths ?? [], JSON.stringify([one, other])).toEqual(collide);
    }
  }
});

test('a folder that only one side changed is not read', async () => {
  const source = await makeSource(scratchFolder(), { 'large/deep/file': 'file' });
  const merge = await sides(source, {}, adding('docs/a'), adding('docs/b'));
  const tree = await source.git('rev-parse', 'main:large/deep');
  rmSync(join(source.folder, '.git', 'objects', tree.slice(0, 2), tree.slice(2)));

  expect(await merge()).toMatchObject({ paths: ['docs/b'], obstacle: undefined });
});

test('of two spellings in one batch the second is refused, was warned of, and lands under another name', async () => {
  const team = await startTeam();
  const paths = ['docs/Setup.md', 'docs/setup.md'];
  const first = await team.approve(await submitEntries(team, 'first', adding('docs/Setup.md')));
  const second = await team.approve(await submitEntries(team, 'second', adding('docs/setup.md')));
  await team.human.pause_branch({ project: 'app', branch: 'main' });
  await team.land(first, false);
  const warningsOf = async (branch: string) => (await team.coder.request_review({ project: 'app', branch })).warnings;
  expect(await warningsOf('second')).toMatchObject([{ code: 'merge-conflict', with: first.candidate, paths }]);

  expect(await endsOf(team, await enqueueTogether(team, [first, second]))).toEqual(['landed', 'merge-conflict']);

  expect(await warningsOf('second')).toMatchObject([{ code: 'merge-conflict', with: 'main', paths }]);
  await expect(team.land(second)).rejects.toMatchObject({ fields: { paths }, next: expect.stringMatching(/^Rename/) });
  await team.land(await team.approve(await submitEntries(team, 'second', adding('docs/install.md'))));
  expect(await filesOn(team)).toEqual(['README.md', 'docs/Setup.md', 'docs/install.md']);
});
