import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CommitId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { sharedGit } from './kept-git.js';
import type { Change } from './merge.js';
import { NO_OBJECT, treeOf } from './refs.js';
import { gitLines, runGit } from './start-git.js';

const DIFF_OBJECTS = ['diff-tree', '--stdin', '-r', '-t', '--raw', '--no-renames'];

/** `git gc` has this file from before it lists the refs until after it has pruned. */
export function gcIsRunning(gitDir: string): boolean {
  return existsSync(join(gitDir, 'gc.pid'));
}

/** The trees and files at the paths where the commit differs from `parent`. */
async function objectsAdded(gitDir: string, parent: CommitId, commit: CommitId): Promise<string[]> {
  const [from, to] = [await treeOf(gitDir, parent), await treeOf(gitDir, commit)];
  const ending = `end ${randomUUID()}\n`;
  const answer = await sharedGit(gitDir, DIFF_OBJECTS).ask(`${from} ${to}\n${ending}`, ending);
  if (!answer.startsWith(`${from} ${to}\n`)) throw new GitFailure('diff-tree', `cannot read ${from} ${to}`, 1);
  const entries = [...answer.matchAll(/^:\d+ \d+ \w+ (\w+) /gm)];
  return [to, ...entries.map(([, id]) => String(id)).filter((id) => id !== NO_OBJECT)];
}

/**
 * Fails unless all that the commits add to `base` is on the disk, and keeps it from a `git gc` that is under way. Each
 * commit is the first parent of the next, and the last already has a ref. What the change `safe` adds is taken on
 * trust, which spares a process where it came in a pack.
 */
export async function secureCommits(gitDir: string, base: CommitId, commits: CommitId[], safe?: Change): Promise<void> {
  if (gcIsRunning(gitDir)) {
    // It may have listed the refs before that one was written. It deletes no pack that is newer than its list.
    const input = [...commits, `^${base}`, ''].join('\n');
    await runGit(gitDir, ['pack-objects', '--revs', '--quiet', join(gitDir, 'objects', 'pack', 'pack')], { input });
    return;
  }
  const added = new Set<string>(commits);
  for (const [index, commit] of commits.entries())
    for (const id of await objectsAdded(gitDir, commits[index - 1] ?? base, commit)) added.add(id);
  if (safe) for (const id of await objectsAdded(gitDir, safe.base, safe.commit)) added.delete(id);
  // A kept process remembers objects, and reads packs that have been deleted. Only the disk or a new process knows.
  const notLoose = [...added].filter((id) => !existsSync(join(gitDir, 'objects', id.slice(0, 2), id.slice(2))));
  if (notLoose.length === 0) return;
  const found = await gitLines(gitDir, ['cat-file', '--batch-check'], { input: `${notLoose.join('\n')}\n` });
  const missing = found.find((line) => line.endsWith(' missing'));
  if (missing) throw new GitFailure('cat-file', missing, 1);
}
