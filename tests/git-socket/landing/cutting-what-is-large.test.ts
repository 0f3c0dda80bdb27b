import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readMessages } from '../../../src/git/commit-messages.js';
import { CUTS, LIMITS } from '../../../src/protocol/limits.js';
import { makeSource, scratchFolder, startTeam, type Team } from '../../support/team.js';
import { commitsOn, type Details, type Entries, submitCommit, submitEntries } from './plumbing.js';

const LARGE = 10 * CUTS.squashMessageBytes;

/** Squashes one commit for each of the details, and checks that the result is small and says that it was cut. */
async function squash(team: Team, branch: string, ...details: Details[]) {
  const commits = details.map((detail, index): [Entries, Details] => [{ [branch]: `${index}` }, detail]);
  const work = await submitCommit(team, branch, await commitsOn(team.source, 'main', ...commits));
  await team.land(await team.approve(work));

  const text = await team.bare.git('cat-file', 'commit', 'main');
  expect(Buffer.byteLength(text)).toBeLessThan(CUTS.squashMessageBytes);
  expect(text).toContain(`This message is cut short. All commits and authors are in ${work.ref}.`);
  expect(text).not.toContain('\ufffd');
  const trailers = (await team.bare.git('log', '-1', '--format=%(trailers:only)', 'main')).split('\n');
  expect(trailers.slice(-3, -1)).toEqual([`Landgate-Task: ${work.task}`, `Landgate-Candidate: ${work.candidate}`]);
  return { text, coAuthors: trailers.slice(0, -3), task: work.task };
}

test('a squash stays small, and keeps its trailers, whatever is large in its commits', async () => {
  const team = await startTeam({ project: { strategy: 'squash' } });
  const credit = (index: number) => `Co-authored-by: Author ${index} <${index}@example.test>`;

  const long = await squash(team, 'long', { message: `Add a\n\n${'語\u001b\n'.repeat(LARGE / 5)}\n${credit(1)}` });
  expect(long.text).toContain('Add a (T-1)\n\n    語\\u{1b}\n');
  expect(long.coAuthors).toEqual([credit(1)]);

  const { task } = await squash(team, 'subject', { message: '語'.repeat(LARGE / 3) });
  expect((await team.human.show_task({ task })).title).toBe('語'.repeat(LIMITS.titleLength));

  await squash(team, 'author', { author: `${'語'.repeat(LARGE / 3)} <${'a'.repeat(LARGE)}@example.test>` });

  const credits = Array.from({ length: 3000 }, (_, index) => credit(index));
  const { coAuthors } = await squash(team, 'credits', { message: `Add b\n\n${credits.join('\n')}` });
  expect(coAuthors.length).toBeGreaterThan(100);
  expect(coAuthors).toEqual(credits.slice(0, coAuthors.length));

  const many = await squash(team, 'many', ...Array.from({ length: 101 }, (_, index) => ({ message: `Step ${index}` })));
  expect(many.text).toContain('    Step 99\n\nThis message');
});

test('only the start of a large message is held', async () => {
  const source = await makeSource(scratchFolder());
  const commit = await commitsOn(source, 'main', [{}, { message: 'a'.repeat(LARGE) }], [{}, { message: 'Next' }]);

  const read = await readMessages(join(source.folder, '.git'), [commit, '^main'], async (commits) => {
    const sizes = [];
    for await (const { message, cut } of commits) sizes.push([message.length, cut]);
    return sizes;
  });

  expect(read).toEqual([
    [CUTS.squashMessageBytes, true],
    ['Next'.length, false],
  ]);
});

test('a conflict lists its first paths, each cut to size, and counts them all', async () => {
  const team = await startTeam();
  const deep = `${'a-folder/'.repeat(400)}file`;
  const names = [deep, ...Array.from({ length: 299 }, (_, index) => `file-${index}`)];
  const holding = (content: string) => Object.fromEntries(names.map((name) => [name, content]));
  await team.land(await team.approve(await submitEntries(team, 'first', holding('first'))));

  const second = await submitEntries(team, 'second', holding('second'));
  const refusal = await team.land(await team.approve(second)).catch((error) => error.toJSON());

  for (const told of [second.warnings[0], refusal]) {
    expect(told).toMatchObject({
      code: 'merge-conflict',
      pathCount: 300,
      message: expect.stringContaining('280 more'),
    });
    expect(told.paths).toHaveLength(CUTS.listedPaths);
    expect(told.paths[0]).toBe(`${deep.slice(0, CUTS.listedPathBytes)}…`);
    expect(told.message).not.toContain(deep);
  }
  expect(JSON.stringify(await team.human.show_task({ task: second.task }))).not.toContain('file-99');
});
