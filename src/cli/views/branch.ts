import { shortCommit } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { BranchView } from '../../protocol/views.js';
import { indent, type Lines } from '../output.js';
import { ago } from './time.js';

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

/** Who paused the branch and why, and what may land all the same. */
export function pauseLines({ pauses }: BranchView): Lines {
  return pauses.map(({ pattern, by, reason, at, exempt }) => [
    oneLine(`${by} paused ${pattern} ${ago(at)}${reason ? `: ${reason}` : '.'}`),
    indent(exempt.map((one) => oneLine(`${one.by} let ${one.task} through: ${one.reason}`))),
  ]);
}
