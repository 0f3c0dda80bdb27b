import fs from 'node:fs';
import git from 'isomorphic-git';
import type { RefName } from '../protocol/ids.js';

export async function peekBranchNames(gitDir: string): Promise<string[]> {
  return git.listBranches({ fs, gitdir: gitDir });
}

/** The names of the refs under a folder such as `refs/gates`, without that prefix. */
export function peekRefNames(gitDir: string, folder: RefName): Promise<string[]> {
  return git.listRefs({ fs, gitdir: gitDir, filepath: folder });
}

/** The branch that HEAD names, whether or not it exists. */
export async function peekHead(gitDir: string): Promise<string | undefined> {
  return (await git.currentBranch({ fs, gitdir: gitDir, fullname: true }))?.replace('refs/heads/', '');
}
