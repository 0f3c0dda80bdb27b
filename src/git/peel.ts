import type { CommitId } from '../protocol/ids.js';
import { type GitOptions, gitLines } from './start-git.js';

/** For each object, the commit that it is or that it tags; null for a tree or a blob. */
export async function commitsNamedBy(
  gitDir: string,
  objects: string[],
  options?: GitOptions,
): Promise<(CommitId | null)[]> {
  if (objects.length === 0) return [];
  const input = objects.map((object) => `${object}^{}\n`).join('');
  const lines = await gitLines(gitDir, ['cat-file', '--batch-check=%(objecttype) %(objectname)'], {
    ...options,
    input,
  });
  return lines.map((line) => (line.startsWith('commit ') ? (line.slice('commit '.length) as CommitId) : null));
}
