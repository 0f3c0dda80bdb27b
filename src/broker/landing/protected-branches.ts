import type { CommitId } from '../../protocol/ids.js';
import { isProtected } from '../../protocol/protected-branch.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Project } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { type Branch, branchOf, notProtected } from './branches.js';

export function protectedBranches(broker: Broker, project: Project): Branch[] {
  const recorded = broker.column<string>('SELECT branch FROM branches WHERE project = ? ORDER BY branch', project.name);
  const named = project.protect.filter((pattern) => !pattern.includes('*'));
  return [...new Set([...named, ...recorded])]
    .filter((branch) => isProtected(project, branch))
    .map((branch) => branchOf(broker, project.name, branch));
}

export function protectedBranch(broker: Broker, project: Project, branch: string): Branch {
  if (!isProtected(project, branch)) throw notProtected(project, branch);
  return branchOf(broker, project.name, branch);
}

export function tipOf({ project, branch, tip }: Branch): CommitId {
  if (tip) return tip;
  throw new Refusal('not-found', `${branch} of ${project} has not been started.`, {
    next: `A person runs: landgate branch create ${project} ${branch} COMMIT`,
  });
}
