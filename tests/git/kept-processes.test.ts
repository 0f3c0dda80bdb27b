import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { changedPaths } from '../../src/git/changed-paths.js';
import { keepGit } from '../../src/git/kept-git.js';
import { mergeChange } from '../../src/git/merge.js';
import { treeOf } from '../../src/git/refs.js';
import { writeCommit } from '../../src/git/write-commit.js';
import type { CommitId } from '../../src/protocol/ids.js';
import { makeSource, scratchFolder } from '../support/team.js';

async function repository(name = 'source') {
  const source = await makeSource(join(scratchFolder(), name));
  return { source, gitDir: join(source.folder, '.git'), start: (await source.git('rev-parse', 'HEAD')) as CommitId };
}

test('requests made at once each get their own answer, however long', async () => {
  const { source, gitDir, start } = await repository();
  const many = Object.fromEntries(Array.from({ length: 900 }, (_, index) => [`é ${'x'.repeat(80)}${index}`, '']));
  const odd = (await source.commit({ 'end\n': '', 'a\tb': '' })) as CommitId;
  const large = (await source.commit(many)) as CommitId;

  const answers = await Promise.all([
    changedPaths(gitDir, odd, large),
    changedPaths(gitDir, start, start),
    changedPaths(gitDir, start, odd),
  ]);

  expect(answers.map(({ paths }) => paths)).toEqual([Object.keys(many).sort(), [], ['a\tb', 'end\n']]);
});

test('a commit that is missing is a failure, and never an empty change', async () => {
  const { gitDir, start } = await repository();

  await expect(changedPaths(gitDir, start, 'f'.repeat(40) as CommitId)).rejects.toThrow('missing');
});

test('a swap that fails ends the process, and the next request starts another', async () => {
  const { source, gitDir, start } = await repository();
  const next = await source.commit({ a: 'a' });
  const updates = keepGit(gitDir, ['update-ref', '--stdin']);
  const move = (to: string, from: string) =>
    updates.ask(`start\nupdate refs/heads/main ${to} ${from}\ncommit\n`, 'commit: ok\n');

  await expect(move(start, start)).rejects.toThrow(`is at ${next} but expected ${start}`);
  await move(start, next);
  await updates.end();

  expect(await source.git('rev-parse', 'main')).toBe(start);
});

test('no name, address or folder can add a header to a commit', async () => {
  const { source, gitDir, start } = await repository('a "quoted\\ \n folder');
  const author = { name: `A> B\nparent ${start}`, email: '<a@example.test>\n', date: '1700000000 +0530' };

  const commit = await writeCommit(gitDir, {
    tree: await treeOf(gitDir, start),
    parents: [],
    message: 'é\0\n',
    author,
  });

  expect(await source.git('log', '--date=raw', '--format=%P|%an|%ae|%ad|%s', commit)).toBe(
    `|A Bparent ${start}|a@example.test|1700000000 +0530|é`,
  );
  expect((await source.attempt('fsck', '--strict', commit)).ok).toBe(true);
  expect(readdirSync(gitDir).filter((name) => name.startsWith('tmp_'))).toEqual([]);
});

test('merges asked at once each get their own result, also after one that git cannot do', async () => {
  const { source, gitDir, start } = await repository();
  const branchWith = async (files) => {
    await source.git('checkout', '--quiet', '--detach', start);
    return (await source.commit(files)) as CommitId;
  };
  const onto = await branchWith({ 'a\nb': 'ours', ready: 'ours' });
  const [apart, against] = [await branchWith({ c: 'c' }), await branchWith({ 'a\nb': 'theirs', ready: 'theirs' })];
  const merge = (commit: string) => mergeChange(gitDir, { base: start, commit: commit as CommitId }, onto);

  const [clean, missing, conflicted] = await Promise.allSettled([apart, 'f'.repeat(40), against].map(merge));

  expect(clean).toMatchObject({ value: { clean: true, tree: await source.git('merge-tree', onto, apart) } });
  expect(missing).toMatchObject({ reason: { stderr: expect.stringContaining('ffff') } });
  expect(conflicted).toMatchObject({ value: { clean: false, conflicts: ['a\nb', 'ready'] } });
});

test("a candidate that has an earlier merge's throwaway commit in its history undoes nothing on the tip", async () => {
  const { source, gitDir, start } = await repository();
  const onto = (await source.commit({ landed: 'landed' })) as CommitId;
  await source.git('checkout', '--quiet', '--detach', start);
  const honest = (await source.commit({ small: 'small' })) as CommitId;
  vi.setSystemTime(1_800_000_000_000);
  onTestFinished(() => void vi.useRealTimers());
  const expected = await mergeChange(gitDir, { base: start, commit: honest }, onto);
  const throwaways = (await source.git('fsck', '--dangling')).match(/(?<=dangling commit )\w+/g) ?? [];
  expect(throwaways).toHaveLength(1);
  const crafted = await source.git('commit-tree', `${honest}^{tree}`, '-p', String(throwaways[0]), '-m', 'Small');

  expect(await mergeChange(gitDir, { base: start, commit: crafted as CommitId }, onto)).toEqual(expected);
});
