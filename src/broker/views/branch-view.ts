import type { BranchView } from '../../protocol/views.js';
import type { Branch } from '../landing/branches.js';

export function branchView({ project, branch, tip, paused, drifted, redTip }: Branch): BranchView {
  return { project, branch, tip, paused: !!paused, drifted: !!drifted, redTip: !!redTip };
}
