import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CommitId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { sharedGit } from './kept-git.js';

export async function storeObject(gitDir: string, type: 'commit' | 'tree', text: string | Buffer): Promise<string> {
  // A kept `hash-object` takes file names only. Git reads a quoted one as C does, which covers a newline in the path.
  const file = resolve(gitDir, `tmp_commit_${randomUUID()}`);
  const quoted = `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  try {
    writeFileSync(file, text);
    const hasher = sharedGit(gitDir, ['hash-object', '-w', '-t', type, '--no-filters', '--stdin-paths']);
    return (await hasher.ask(`${quoted}\n`, '\n')).trim();
  } catch (error) {
    throw error instanceof GitFailure ? error : new GitFailure('hash-object', (error as Error).message, 1);
  } finally {
    rmSync(file, { force: true });
  }
}

export const storeCommit = async (gitDir: string, text: string): Promise<CommitId> =>
  (await storeObject(gitDir, 'commit', text)) as CommitId;
