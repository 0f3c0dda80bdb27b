import { GitFailure } from '../../git/git-failure.js';
import { submoduleRefusal, walkCommits } from '../../git/gitlinks.js';
import { type GitOptions, gitLines } from '../../git/start-git.js';
import type { CommitId } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import { nameOf, type RefUpdate } from './push-rules.js';

function incomplete(error: unknown): never {
  if (!(error instanceof GitFailure) || error.timedOut) throw error;
  throw new Refusal('invalid-object', `The pushed history is incomplete: ${oneLine(error.stderr)}`, {
    next: 'From a shallow clone, run git fetch --unshallow and push again.',
  });
}

async function requireCommits(gitDir: string, branches: RefUpdate[], options: GitOptions): Promise<void> {
  const input = `${branches.map(({ to }) => to).join('\n')}\n`;
  const types = await gitLines(gitDir, ['cat-file', '--batch-check=%(objecttype)'], { ...options, input });
  const other = branches.find((_, index) => types[index] !== 'commit');
  if (other)
    throw new Refusal('invalid-object', `${other.ref} would not point at a commit.`, { next: 'Push a commit.' });
}

/**
 * Checks what a push brings, and returns the commits of which its pusher becomes an author: those that are new, and any
 * known commit at which it puts a branch, unless that is in the history of a protected tip.
 */
export async function checkObjects(
  gitDir: string,
  updates: RefUpdate[],
  protectedTips: CommitId[],
  options: GitOptions,
): Promise<CommitId[]> {
  const pushed = updates.flatMap(({ to }) => to ?? []);
  if (pushed.length === 0) return [];
  const { commits: fresh, gitlink } = await walkCommits(gitDir, pushed, ['--branches', '--tags'], options).catch(
    incomplete,
  );
  if (gitlink) throw submoduleRefusal(gitlink);

  const isFresh = new Set<string | null>(fresh);
  const others = updates.filter(({ ref, to }) => to && nameOf(ref)?.kind === 'branch' && !isFresh.has(to));
  if (others.length === 0) return fresh;
  await requireCommits(gitDir, others, options);
  const known = others.map(({ to }) => to as CommitId);
  const input = `${[...known, ...protectedTips.map((tip) => `^${tip}`)].join('\n')}\n`;
  const unlanded = new Set(await gitLines(gitDir, ['rev-list', '--stdin'], { ...options, input }).catch(incomplete));
  return [...fresh, ...known.filter((commit) => unlanded.has(commit))];
}
