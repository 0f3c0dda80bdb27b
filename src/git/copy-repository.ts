import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { CommitId, RefName } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { startGit } from './start-git.js';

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
  const packer = startGit(from, ['pack-objects', '--revs', '--stdout', '--delta-base-offset', '--quiet']);
  const indexer = startGit(to, ['index-pack', '--stdin']);
  packer.stdin.end([...refs.values(), ...alsoKeep].map((object) => `${object}\n`).join(''));
  packer.stdout.pipe(indexer.stdin);
  indexer.on('close', () => packer.stdout.destroy()).stdout.resume();

  const ends = await Promise.all(
    [packer, indexer].map((child) => Promise.all([text(child.stderr), once(child, 'close')])),
  );
  if (ends.some(([, [status]]) => status !== 0)) {
    throw new GitFailure(
      'pack-objects',
      ends
        .map(([stderr]) => stderr.trim())
        .filter(Boolean)
        .join('\n'),
      1,
    );
  }
  await writeFile(join(to, 'packed-refs'), [...refs].map(([name, object]) => `${object} ${name}\n`).join(''));
}
