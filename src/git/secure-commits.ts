import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { CommitId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { sharedGit } from './kept-git.js';
import { runGit } from './start-git.js';

const DIFF_OBJECTS = ['diff-tree', '--stdin', '-r', '-t', '--raw', '--no-renames', '--diff-filter=d'];
/** A gc that was killed leaves its file. Git takes no notice of one that is older than this. */
const LONGEST_GC_MS = 12 * 3_600_000;
const packsSeen = new Map<string, string>();

/** `git gc` has this file from before it lists the refs until after it has pruned. */
export function gcIsRunning(gitDir: string): boolean {
  const file = statSync(join(gitDir, 'gc.pid'), { throwIfNoEntry: false });
  return !!file && Date.now() - file.mtimeMs < LONGEST_GC_MS;
}

/** A kept git goes on reading packs that have been deleted, so it is replaced whenever the packs change. */
async function requireOnDisk(gitDir: string, names: string[]): Promise<void> {
  const git = sharedGit(gitDir, ['cat-file', '--batch-check']);
  const [folder, end] = [join(gitDir, 'objects', 'pack'), `end-${randomUUID()}`];
  const packs = existsSync(folder) ? [statSync(folder).ctimeMs, ...readdirSync(folder)].join() : '';
  if (packs !== packsSeen.get(gitDir)) void git.end();
  packsSeen.set(gitDir, packs);
  const answers = (await git.ask([...names, end, ''].join('\n'), `${end} missing\n`)).split('\n', names.length);
  const missing = answers.find((line) => line.endsWith(' missing'));
  if (missing) throw new GitFailure('cat-file', missing, 1);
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
  // Git compares each commit with the one after it on its line, and repeats a line that is not an id.
  const pairs = commits.map((commit, index) => `${commit} ${commits[index - 1] ?? base}\n`).join('');
  const ending = `end ${randomUUID()}\n`;
  const diffs = await sharedGit(gitDir, DIFF_OBJECTS).ask(pairs + ending, ending);
  const added = [...diffs.matchAll(/^:\d+ \d+ \w+ (\w+) /gm)].map(([, id]) => String(id));
  await requireOnDisk(gitDir, [...commits, ...commits.map((commit) => `${commit}^{tree}`), ...new Set(added)]);
}
