import { branchOf } from '../../broker/landing/branches.js';
import { protectedBranches } from '../../broker/landing/protected-branches.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { peekBranchNames } from '../../git/ref-names.js';
import { isProtected } from '../../protocol/protected-branch.js';
import { looksRight, noticeDrift } from '../landing/drift.js';
import type { Repository } from '../repository/repository.js';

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
