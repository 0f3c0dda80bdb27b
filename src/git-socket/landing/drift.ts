import { type Branch, branchOf, recordDrift } from '../../broker/landing/branches.js';
import type { Lock } from '../../broker/landing/lock.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { isSymbolic, peekRef, readRef } from '../../git/refs.js';
import { branchRef } from '../../protocol/ids.js';
import { isProtected } from '../../protocol/protected-branch.js';
import type { BareRepository } from '../repository/bare-repository.js';

export async function looksRight({ gitDir }: BareRepository, { branch, tip, drifted }: Branch): Promise<boolean> {
  const ref = branchRef(branch);
  return !!drifted || (!isSymbolic(gitDir, ref) && (await peekRef(gitDir, ref)) === tip);
}

/** Compares the ref with the recorded tip. Once seen, drift stays until `reconcile`, even if the ref comes back. */
export async function noticeDrift(repository: BareRepository, lock: Lock, name: string): Promise<Branch> {
  const { broker, project, gitDir } = repository;
  const branch = branchOf(broker, project, name);
  if ((await looksRight(repository, branch)) || !isProtected(projectNamed(broker, project), name)) return branch;
  const found = await readRef(gitDir, branchRef(name));
  const current = branchOf(broker, project, name);
  // A symbolic ref moves with its target, which anyone may push.
  return found === current.tip && !isSymbolic(gitDir, branchRef(name)) ? current : recordDrift(lock, current, found);
}
