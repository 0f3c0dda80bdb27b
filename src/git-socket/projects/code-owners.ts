import type { Branch } from '../../broker/landing/branches.js';
import { protectedBranches } from '../../broker/landing/protected-branches.js';
import type { TipOwners } from '../../broker/reviews/owner-rules.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { advanceOpenTasks } from '../../broker/tasks/advance-task.js';
import { findCodeOwners, readCodeOwners } from '../../git/read-code-owners.js';
import { CodeOwners } from '../../protocol/code-owners.js';
import { LIMITS } from '../../protocol/limits.js';
import type { BareRepository } from '../repository/bare-repository.js';

const keyOf = ({ project, branch }: Branch): string => `${project}:${branch}`;

/** The protected branches whose tip has moved since its CODEOWNERS was read. */
export function branchesWithOwnersDue({ broker, project }: BareRepository): Branch[] {
  if (!broker.business.projects.get(project)?.codeOwners) return [];
  const branches = protectedBranches(broker, projectNamed(broker, project));
  return branches.filter((branch) => broker.tipOwners.get(keyOf(branch))?.tip !== branch.tip);
}

async function ownersAt(gitDir: string, { tip }: Branch, before?: TipOwners): Promise<TipOwners> {
  const found = tip && (await findCodeOwners(gitDir, tip));
  if (!found) return { tip };
  const { path, id, bytes, isLink } = found;
  if (isLink) return { tip, path, file: 'is a symbolic link' };
  if (id === before?.id) return { ...before, tip, path };
  if (bytes > LIMITS.codeOwnersBytes) return { tip, path, id, file: `is over ${LIMITS.codeOwnersBytes} bytes` };
  return { tip, path, id, file: new CodeOwners(await readCodeOwners(gitDir, found)) };
}

/** Call it with the lock held. New owners are asked for their review. */
export async function followCodeOwners(repository: BareRepository): Promise<void> {
  const { broker, project, gitDir } = repository;
  // The setting may come back at any moment, and must not find an old tip's file.
  if (!broker.business.projects.get(project)?.codeOwners)
    for (const key of broker.tipOwners.keys()) if (key.startsWith(`${project}:`)) broker.tipOwners.delete(key);
  for (const branch of branchesWithOwnersDue(repository)) {
    const before = broker.tipOwners.get(keyOf(branch));
    const owners = await ownersAt(gitDir, branch, before);
    broker.tipOwners.set(keyOf(branch), owners);
    if (!before || before.id !== owners.id) advanceOpenTasks(broker);
  }
}
