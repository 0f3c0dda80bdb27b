import { shortCommit } from '../../protocol/ids.js';
import type { BranchView } from '../../protocol/views.js';

export function branchLine({ project, branch, tip, paused, drifted, redTip }: BranchView): string {
  return [
    `${project}:${branch} ${tip ? `is at ${shortCommit(tip)}` : 'does not exist yet'}`,
    paused && 'paused',
    drifted && `DRIFTED (run: landgate reconcile ${project} ${branch})`,
    redTip && 'its tip fails the gate',
  ]
    .filter(Boolean)
    .join(', ');
}
