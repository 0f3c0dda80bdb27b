import { basename, dirname } from 'node:path';
import type { WorkTree } from '../../client/work-tree.js';
import { branchRef } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Committed } from './propose-gate.js';

/** The same folder from whichever of the repository's worktrees it is asked for. */
export function sourceFolder({ checkout: { commonDir } }: WorkTree): string {
  return basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
}

/** A project's name from the folder's, with a number if it is taken. */
export function freeName(folder: string, taken: string[]): string {
  const words = basename(folder)
    .replace(/\.git$/, '')
    .replace(/[^\w.-]+/g, '-');
  const stem = words.slice(0, 56).replace(/^[._-]+|[._-]+$/g, '') || 'project';
  const isTaken = (name: string): boolean => taken.some((other) => other.toLowerCase() === name.toLowerCase());
  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}-${number}`;
  return name;
}

/** The branch to guard, which need not be the one that happens to be checked out, and its commit. */
export async function defaultBranch(tree: WorkTree): Promise<{ branch: string; commit: string }> {
  const origin = 'refs/remotes/origin/';
  const head = await tree.git(['symbolic-ref', '--quiet', `${origin}HEAD`], { answers: [1] });
  const current = await tree.branch();
  const usual = ['main', 'master', 'trunk'];
  for (const branch of [head.slice(origin.length), usual.find((name) => name === current), ...usual, current]) {
    if (!branch) continue;
    const commit =
      (await tree.commitAt(branchRef(branch))) ?? (head === origin + branch && (await tree.commitAt(head)));
    if (commit) return { branch, commit };
  }
  throw new Refusal('import-failed', `${tree.checkout.root} has no branch with a commit to guard.`, {
    next: 'Commit on the branch that work should land on, then run: landgate up',
  });
}

export async function committedFiles(tree: WorkTree, commit: string): Promise<Committed> {
  const paths = await tree.fields(['ls-tree', '-r', '-z', '--name-only', commit]);
  return {
    paths,
    read: async (path) => (paths.includes(path) ? tree.git(['cat-file', 'blob', `${commit}:${path}`]) : ''),
  };
}

/** The URL of `origin`, without any credential in it. */
export async function originUrl(tree: WorkTree): Promise<string | undefined> {
  const url = await tree.git(['remote', 'get-url', 'origin'], { answers: [2] });
  return url.replace(/^(https?:\/\/)[^/]*@/, '$1') || undefined;
}
