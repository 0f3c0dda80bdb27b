import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitlinkInTree } from '../../src/git/gitlinks.js';
import { storeObject } from '../../src/git/store-object.js';
import { writeCommit } from '../../src/git/write-commit.js';
import type { TreeId } from '../../src/protocol/ids.js';
import { makeSource, scratchFolder } from '../support/team.js';

async function rig() {
  const gitDir = join((await makeSource(join(scratchFolder(), 'source'))).folder, '.git');
  const entry = (mode: string, name: string, id: string) =>
    Buffer.concat([Buffer.from(`${mode} ${name}\0`), Buffer.from(id, 'hex')]);
  return {
    tree: (...entries: [string, string, string][]) =>
      storeObject(gitDir, 'tree', Buffer.concat(entries.map((parts) => entry(...parts)))),
    // Newer gits store a tree that fails fsck only when told to.
    malformedTree: (...parts: [string, string, string]) =>
      execFileSync('git', ['--git-dir', gitDir, 'hash-object', '-w', '--literally', '-t', 'tree', '--stdin'], {
        input: entry(...parts),
        encoding: 'utf8',
      }).trim(),
    gitlinkIn: async (tree: string) =>
      (await gitlinkInTree(gitDir, await writeCommit(gitDir, { tree: tree as TreeId, parents: [], message: '' })))
        ?.path,
  };
}

const SOME_ID = '1'.repeat(40);

test('a submodule is found behind more folders than are read at once', async () => {
  const { tree, gitlinkIn } = await rig();
  const folders: [string, string, string][] = [];
  for (let n = 100; n < 170; n++) folders.push(['40000', `f${n}`, await tree(['100644', `file-${n}`, SOME_ID])]);
  const deep = await tree(['40000', 'in', await tree(['120000', 'link', SOME_ID], ['160000', 'módulo', SOME_ID])]);

  expect(await gitlinkIn(await tree(...folders))).toBeUndefined();
  expect(await gitlinkIn(await tree(...folders, ['40000', 'z', deep]))).toBe('z/in/módulo');
});

test('a folder that is repeated a billion times is read once', async () => {
  const { tree, gitlinkIn } = await rig();
  let top = await tree(['100644', 'file', SOME_ID]);
  for (let depth = 0; depth < 30; depth++) top = await tree(['40000', 'a', top], ['40000', 'b', top]);

  expect(await gitlinkIn(top)).toBeUndefined();
});

test('an overlong mode is read as git reads it', async () => {
  const { malformedTree, gitlinkIn } = await rig();

  expect(await gitlinkIn(malformedTree(`2${'0'.repeat(17)}60000`, 'hidden', SOME_ID))).toBe('hidden');
});
