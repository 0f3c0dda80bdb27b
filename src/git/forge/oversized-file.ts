import type { CommitId } from '../../protocol/ids.js';
import { gitFields, gitLines } from '../start-git.js';

/** A file of more than so many bytes in any commit after `base`, also one that a later commit deletes. */
export async function oversizedFile(
  gitDir: string,
  { base, commit }: { base: CommitId; commit: CommitId },
  bytes: number,
): Promise<{ path: string; commit: CommitId } | undefined> {
  const range = [commit, `^${base}`];
  const filter = [`--filter=blob:limit=${Math.floor(bytes) + 1}`, '--filter-print-omitted'];
  const [omitted] = await gitLines(gitDir, ['rev-list', '--quiet', '--objects', ...filter, ...range]);
  if (!omitted) return undefined;
  const search = ['--reverse', '-m', '--no-renames', '--name-only', `--find-object=${omitted.slice(1)}`];
  const [first = commit, path = ''] = await gitFields(gitDir, ['log', '-z', '--format=%H', ...search, ...range]);
  return { path: path.replace(/^\n/, ''), commit: first as CommitId };
}
