import { type Branch, branchOf, protectedBranches, recordDrift } from '../../broker/landing/branches.js';
import type { Lock } from '../../broker/landing/lock.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { isSymbolic, peekBranchNames, peekRef, readRef } from '../../git/refs.js';
import { branchRef } from '../../protocol/ids.js';
import { isProtected } from '../../protocol/protected-branch.js';
import type { Repository } from '../repository/repository.js';

async function looksRight({ gitDir }: Repository, { branch, tip, drifted }: Branch): Promise<boolean> {
  const ref = branchRef(branch);
  return !!drifted || (!isSymbolic(gitDir, ref) && (await peekRef(gitDir, ref)) === tip);
}

/** Compares the ref with the recorded tip. Once seen, drift stays until `reconcile`, even if the ref comes back. */
export async function noticeDrift(repository: Repository, lock: Lock, name: string): Promise<Branch> {
  const { broker, project, gitDir } = repository;
  const branch = branchOf(broker, project, name);
  if ((await looksRight(repository, branch)) || !isProtected(projectNamed(broker, project), name)) return branch;
  const found = await readRef(gitDir, branchRef(name));
  const current = branchOf(broker, project, name);
  // A symbolic ref moves with its target, which anyone may push.
  return found === current.tip && !isSymbolic(gitDir, branchRef(name)) ? current : recordDrift(lock, current, found);
}

/** Looks at every protected branch, also at one that was made by hand. It takes the lock only on a surprise. */
export async function lookForDrift(repository: Repository): Promise<void> {
  const { broker, gitDir } = repository;
  const project = projectNamed(broker, repository.project);
  const unrecorded = project.protect.some((pattern) => pattern.includes('*')) ? await peekBranchNames(gitDir) : [];
  const names = [...protectedBranches(broker, project).map(({ branch }) => branch), ...unrecorded];
  for (const name of new Set(names.filter((branch) => isProtected(project, branch)))) {
    if (await looksRight(repository, branchOf(broker, project.name, name))) continue;
    await repository.withLock((lock) => noticeDrift(repository, lock, name));
  }
}
