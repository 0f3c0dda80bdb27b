import type { Output } from '../../protocol/operations/operations.js';
import type { BranchView } from '../../protocol/views.js';
import { type Branch, branchOf } from '../landing/branches.js';
import { branchesMatching, exemptionsFrom, pausesOf } from '../landing/pause-branch.js';
import type { Broker } from '../store/broker.js';

export function branchView(broker: Broker, { project, branch, tip, paused, drifted, redTip }: Branch): BranchView {
  const pauses = pausesOf(broker, project, branch).map((pause) => {
    const { pattern, pausedBy: by, reason, at } = pause;
    return { pattern, by, reason, at, exempt: exemptionsFrom(broker, pause, branch) };
  });
  return { project, branch, tip, paused: !!paused, pauses, drifted: !!drifted, redTip: !!redTip };
}

/** A branch or a pattern, after a pause or its end. */
export function patternView(broker: Broker, project: string, pattern: string): Output<'pause_branch'> {
  return {
    ...branchView(broker, branchOf(broker, project, pattern)),
    covers: branchesMatching(broker, project, pattern),
  };
}
