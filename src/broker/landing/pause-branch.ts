import { type Branch, branchEvent, saveBranch } from './branches.js';
import type { Lock } from './lock.js';

export function setPaused({ broker }: Lock, actor: string, branch: Branch, paused: boolean, reason?: string): Branch {
  if (!!branch.paused === paused) return branch;
  return broker.atomically(() => {
    branchEvent(broker, paused ? 'branch.paused' : 'branch.resumed', actor, branch, { reason });
    return saveBranch(broker, { ...branch, paused: paused ? 1 : 0 });
  });
}
