import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CommitId, TreeId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { sharedGit } from './kept-git.js';
import { NO_OBJECT, treeOf } from './refs.js';
import { gitLines, runGit } from './start-git.js';

const DIFF_OBJECTS = ['diff-tree', '--stdin', '-r', '-t', '--raw', '--no-renames'];

/** `git gc` has this file from before it lists the refs until after it has pruned. */
export function gcIsRunning(gitDir: string): boolean {
  return existsSync(join(gitDir, 'gc.pid'));
}

/** The trees and files at the paths where `to` differs from `from`. */
async function objectsAdded(gitDir: string, from: TreeId, to: TreeId): Promise<string[]> {
  const ending = `end ${randomUUID()}\n`;
  const answer = await sharedGit(gitDir, DIFF_OBJECTS).ask(`${from} ${to}\n${ending}`, ending);
  const entries = [...answer.matchAll(/^:\d+ \d+ \w+ (\w+) /gm)];
  return [to, ...entries.map(([, id]) => String(id)).filter((id) => id !== NO_OBJECT)];
}

/**
 * Fails unless all that the commits add to `base` is on the disk, and keeps it from a `git gc` that is under way. Each
 * commit is the first parent of the next, and the last already has a ref.
 */
export async function secureCommits(gitDir: string, base: CommitId, commits: CommitId[]): Promise<void> {
  if (gcIsRunning(gitDir)) {
    // It may have listed the refs before that one was written. It deletes no pack that is newer than its list.
    const input = [...commits, `^${base}`, ''].join('\n');
    await runGit(gitDir, ['pack-objects', '--revs', '--quiet', join(gitDir, 'objects', 'pack', 'pack')], { input });
    return;
  }
  const added = new Set<string>(commits);
  let before = await treeOf(gitDir, base);
  for (const commit of commits) {
    const tree = await treeOf(gitDir, commit);
    for (const id of await objectsAdded(gitDir, before, tree)) added.add(id);
    before = tree;
  }
  // A kept process remembers objects, and reads packs that have been deleted. Only the disk or a new process knows.
  const notLoose = [...added].filter((id) => !existsSync(join(gitDir, 'objects', id.slice(0, 2), id.slice(2))));
  if (notLoose.length === 0) return;
  const found = await gitLines(gitDir, ['cat-file', '--batch-check'], { input: `${notLoose.join('\n')}\n` });
  const missing = found.find((line) => line.endsWith(' missing'));
  if (missing) throw new GitFailure('cat-file', missing, 1);
}
