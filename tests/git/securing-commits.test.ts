import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { secureCommits } from '../../src/git/secure-commits.js';
import type { CommitId } from '../../src/protocol/ids.js';
import { makeSource, scratchFolder } from '../support/team.js';

/** Two commits that have been secured once, so that the kept gits have read all of them. */
async function securedOnce(before?: (source: Awaited<ReturnType<typeof makeSource>>) => Promise<unknown>) {
  const source = await makeSource(join(scratchFolder(), 'source'));
  const gitDir = join(source.folder, '.git');
  const base = (await source.git('rev-parse', 'HEAD')) as CommitId;
  const commits = [await source.commit({ 'a/b/c': 'first' }), await source.commit({ d: 'second' })] as CommitId[];
  await before?.(source);
  const secure = () => secureCommits(gitDir, base, commits);
  await secure();
  return { source, objects: join(gitDir, 'objects'), secure };
}

test.each(['HEAD', 'HEAD^{tree}', 'HEAD:d', 'HEAD~', 'HEAD~^{tree}', 'HEAD~:a/b', 'HEAD~:a/b/c'])(
  'the loss of the loose object %s is found',
  async (name) => {
    const { source, objects, secure } = await securedOnce();
    const id = await source.git('rev-parse', name);

    rmSync(join(objects, id.slice(0, 2), id.slice(2)));

    await expect(secure()).rejects.toMatchObject({ stderr: expect.stringMatching(/missing|unable to read/) });
  },
);

test('the loss of a pack is found, though a kept git still has it open', async () => {
  const { objects, secure } = await securedOnce((source) => source.git('repack', '-ad'));

  for (const name of readdirSync(join(objects, 'pack'))) rmSync(join(objects, 'pack', name));

  await expect(secure()).rejects.toMatchObject({ stderr: expect.stringContaining('missing') });
});
