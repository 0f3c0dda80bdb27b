import fs from 'node:fs';
import { join } from 'node:path';
import git from 'isomorphic-git';
import type { CommitId, RefName, TreeId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { sharedGit } from './kept-git.js';
import { gitLines, runGit } from './start-git.js';

export const NO_OBJECT = '0'.repeat(40);

export interface Ref {
  name: RefName;
  object: CommitId;
  symbolic: boolean;
}

function looseRef(gitDir: string, ref: RefName): string | undefined {
  try {
    return fs.readFileSync(join(gitDir, ref), 'utf8');
  } catch {
    return undefined;
  }
}

/** Also true of one that leads nowhere, which git does not list. A symbolic ref is never packed. */
export function isSymbolic(gitDir: string, ref: RefName): boolean {
  try {
    return fs.lstatSync(join(gitDir, ref)).isSymbolicLink() || !!looseRef(gitDir, ref)?.startsWith('ref:');
  } catch {
    return false;
  }
}

/** Reads a ref with no spawn. isomorphic-git takes any read error for a missing ref, so confirm a surprise with `readRef`. */
export async function peekRef(gitDir: string, ref: RefName): Promise<CommitId | null> {
  // It parses all of packed-refs even for a loose ref, and that file grows by a line for each candidate.
  const loose = looseRef(gitDir, ref);
  if (loose !== undefined && !loose.startsWith('ref:'))
    return /^[0-9a-f]{40}\n$/.test(loose) ? (loose.trim() as CommitId) : null;
  return (await git.resolveRef({ fs, gitdir: gitDir, ref }).catch(() => null)) as CommitId | null;
}

/** The refs that are, or lie under, these names. */
export async function listRefs(gitDir: string, ...names: RefName[]): Promise<Ref[]> {
  const lines = await gitLines(gitDir, ['for-each-ref', '--format=%(objectname) %(refname) %(symref)', ...names]);
  return lines.map((line) => {
    const [object, name, target] = line.split(' ');
    return { name: name as RefName, object: object as CommitId, symbolic: !!target };
  });
}

export async function readRef(gitDir: string, ref: RefName): Promise<CommitId | null> {
  return (await listRefs(gitDir, ref)).find(({ name }) => name === ref)?.object ?? null;
}

export async function treeOf(gitDir: string, commit: CommitId): Promise<TreeId> {
  const answer = await sharedGit(gitDir, ['cat-file', '--batch-check=%(objectname)']).ask(`${commit}^{tree}\n`, '\n');
  if (!/^[0-9a-f]+\n$/.test(answer)) throw new GitFailure('cat-file', answer.trim(), 1);
  return answer.trim() as TreeId;
}

export async function isAncestor(gitDir: string, ancestor: CommitId, of: CommitId): Promise<boolean> {
  return (
    ancestor === of ||
    (await runGit(gitDir, ['merge-base', '--is-ancestor', ancestor, of], { answers: [1] })).status === 0
  );
}
