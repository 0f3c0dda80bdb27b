import { randomBytes } from 'node:crypto';

/** Where work on a protected branch or a detached HEAD is pushed. The name is steady, so that rounds add up. */
export function ownBranch(instance: string, checkedOut: string | undefined): string {
  return `${instance}/${checkedOut ?? 'detached'}`;
}

/** A name for work that has no task yet. It is random, since one instance may have several checkouts. */
export function freshBranch(instance: string): string {
  return `${instance}/work-${randomBytes(3).toString('hex')}`;
}

export function isFreshBranch(instance: string, branch: string): boolean {
  return /^(.+)\/work-[0-9a-f]{6}$/.exec(branch)?.[1] === instance;
}
