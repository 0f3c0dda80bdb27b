import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { CommitId, RefName } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { startGit, startGitInTurn } from './start-git.js';

/**
 * Gives `to` these refs, and the objects of those and of `alsoKeep`. Unlike a copy of the files, it is safe while
 * `from` is written or repacked, and it checks the hash of every object.
 */
export async function copyRefsAndObjects(
  from: string,
  to: string,
  refs: Map<RefName, CommitId>,
  alsoKeep: CommitId[],
): Promise<void> {
  for (const folder of ['objects/pack', 'refs/heads']) await mkdir(join(to, folder), { recursive: true });
  const packer = await startGitInTurn(from, ['pack-objects', '--revs', '--stdout', '--delta-base-offset', '--quiet']);
  const indexer = startGit(to, ['index-pack', '--stdin']);
  packer.stdin.end([...refs.values(), ...alsoKeep].map((object) => `${object}\n`).join(''));
  packer.stdout.pipe(indexer.stdin);
  // A packer that is stopped never ends its output.
  packer.on('close', () => indexer.stdin.end());
  indexer.on('close', () => packer.stdout.destroy()).stdout.resume();

  const ends = await Promise.all([packer.ended, indexer.ended]);
  if (ends.some(({ status }) => status !== 0)) {
    const said = ends.flatMap(({ stderr }) => stderr || []).join('\n');
    const timedOut = ends.some((end) => end.timedOut);
    throw new GitFailure('pack-objects', said, 1, timedOut);
  }
  await writeFile(join(to, 'packed-refs'), [...refs].map(([name, object]) => `${object} ${name}\n`).join(''));
}
