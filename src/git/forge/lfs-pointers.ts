import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CommitId } from '../../protocol/ids.js';
import { runGit } from '../start-git.js';

export interface LfsPointer {
  /** From the root of the checkout, as git spells it, which need not be UTF-8. */
  path: Buffer;
  file: Buffer;
  /** None if the pointer is of a form that names no SHA-256. */
  oid: string | undefined;
}

/** By the Git LFS specification a pointer is smaller than this. */
const POINTER_BYTES = 1024;
const POINTER = /^\s*version (https:\/\/(git-lfs|hawser)\.github\.com\/spec\/v1|http:\/\/git-media\.io\/v\/2)\s/;

/** Git on a gate's checkout, with the bare repository's objects and settings. */
export function inCheckout(folder: string): { cwd: string; env: Record<string, string | undefined> } {
  const env = { GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(folder, '.git', 'index') };
  return { cwd: folder, env: { ...env, GIT_ATTR_SOURCE: undefined, GIT_LITERAL_PATHSPECS: undefined } };
}

/** The files of a fresh checkout that its attributes give to Git LFS, and that hold a pointer. */
export async function findPointers(gitDir: string, folder: string): Promise<LfsPointer[]> {
  const { stdout } = await runGit(gitDir, ['ls-files', '-z', '--', ':(attr:filter=lfs)'], inCheckout(folder));
  return stdout
    .toString('latin1')
    .split('\0')
    .slice(0, -1)
    .flatMap((name) => {
      const path = Buffer.from(name, 'latin1');
      const file = Buffer.concat([Buffer.from(`${folder}/`), path]);
      const found = lstatSync(file);
      const text = found.isFile() && found.size < POINTER_BYTES ? readFileSync(file, 'latin1') : '';
      // What an extension has transformed is not the file either.
      const oid = /^ext-/m.test(text) ? undefined : /^oid sha256:([0-9a-f]{64})\r?$/m.exec(text)?.[1];
      return POINTER.test(text) ? { path, file, oid } : [];
    });
}

/** Whether an attributes file of one of these commits gives any path to Git LFS. */
export async function usesLfs(gitDir: string, commits: CommitId[]): Promise<boolean> {
  if (commits.length === 0) return false;
  const args = [
    'grep',
    '--quiet',
    '-E',
    '^[^#]*[[:space:]]filter=lfs([[:space:]]|$)',
    ...commits,
    '--',
    ':(glob)**/.gitattributes',
  ];
  return (await runGit(gitDir, args, { answers: [1], env: { GIT_LITERAL_PATHSPECS: undefined } })).status === 0;
}
