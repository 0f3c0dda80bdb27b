import { createHash } from 'node:crypto';
import { compareTrees } from '../../git/reading/file-changes.js';
import { shownPath } from '../../git/reading/file-names.js';
import { type GitOutput, NEWLINE, readGit } from '../../git/reading/git-output.js';
import { kindOf } from '../../git/reading/tree-entries.js';
import { Refusal } from '../../protocol/refusal.js';
import type { ChangedPath } from './manifest.js';

const CHUNK_BYTES = 64 * 1024;

/** Digests the next object that `cat-file --batch` prints. */
async function nextDigest(output: GitOutput): Promise<string> {
  const hash = createHash('sha256');
  const size = Number(await output.field(NEWLINE));
  for (let left = size; left > 0; left -= CHUNK_BYTES) hash.update(await output.read(Math.min(left, CHUNK_BYTES)));
  await output.field(NEWLINE);
  return hash.digest('hex');
}

/** Every path that differs between two trees, with the digest of its content as git stores it. */
export async function changedPaths(gitDir: string, from: string, to: string): Promise<ChangedPath[]> {
  const changes = await compareTrees(gitDir, from, to, '--no-renames');
  const gitlink = changes.find(({ after }) => after && kindOf(after.mode) === 'submodule');
  if (gitlink) {
    const path = shownPath(gitlink.name);
    throw new Refusal('submodule-refused', `The patch puts a submodule at ${path}.`, { path });
  }
  const input = changes.map(({ after }) => (after ? `${after.object}\n` : '')).join('');
  const digestAll = async (output: GitOutput): Promise<ChangedPath[]> => {
    const changed: ChangedPath[] = [];
    for (const { name, after } of changes) {
      const symlink = after !== undefined && kindOf(after.mode) === 'symlink';
      changed.push({ name: name.toString('latin1'), digest: after && (await nextDigest(output)), symlink });
    }
    return changed;
  };
  return readGit(gitDir, ['cat-file', '--buffer', '--batch=%(objectsize)'], digestAll, { input });
}
