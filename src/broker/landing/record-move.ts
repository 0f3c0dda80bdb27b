import type { CommitId } from '../../protocol/ids.js';
import type { Decision } from '../decisions/decisions.js';
import { latestRound } from '../tasks/candidates.js';
import { taskById } from '../tasks/tasks.js';
import { type Branch, branchEvent, branchOf, saveBranch } from './branches.js';
import type { CarriedOut, PersonIntent } from './intents.js';
import { insertLanding, type Landing, landingOf } from './landings.js';
import type { Lock } from './lock.js';
import { closeIntent } from './open-intent.js';
import { recordLand } from './record-land.js';
import { moveTip } from './recorded-tips.js';

/** Records that a person started a protected branch, or put it back at its recorded tip. */
function recordPersonMove(lock: Lock, { kind, branch: name, from, to, person, reason }: PersonIntent): void {
  const { broker, project } = lock;
  broker.atomically(() => {
    const branch = { ...branchOf(broker, project, name), drifted: 0 } as const;
    if (kind === 'create') {
      moveTip(lock, branch, to, 'created', branchEvent(broker, 'branch.created', person, branch, { commit: to }));
    } else {
      branchEvent(broker, 'branch.reconciled', person, branch, { choice: 'restore', found: from, commit: to, reason });
      saveBranch(broker, branch);
    }
    closeIntent(lock);
  });
}

/** Records a move that has happened, and returns the landings that it made. */
export function recordMove(lock: Lock, moved: CarriedOut): Landing[] {
  if (moved.kind === 'land') return recordLand(lock, moved.members);
  recordPersonMove(lock, moved);
  return [];
}

export interface Acceptance {
  person: string;
  reason: string;
  found: CommitId | null;
  /** The new commits that are exactly the landing of an approved decision, oldest first. */
  landed: { decision: Decision; commit: CommitId; combined: Landing['combined'] }[];
}

/** Records that a person took a drifted branch as it is. */
export function recordAcceptance(lock: Lock, branch: Branch, { person, reason, found, landed }: Acceptance): Landing[] {
  const { broker } = lock;
  return broker.atomically(() => {
    const members = landed.map(({ decision, commit, combined }) => {
      const task = taskById(broker, decision.target);
      const candidate = latestRound(broker, task);
      const landing = landingOf(broker, decision.id) ?? insertLanding(lock, { task, candidate, decision });
      broker.update<Landing>('landings', landing.id, { combined });
      return { landing: landing.id, commit, gateRun: null };
    });
    const landings = recordLand(lock, members, person);
    const body = { choice: 'accept', recorded: branch.tip, commit: found, reason } as const;
    const seq = branchEvent(broker, 'branch.reconciled', person, branch, body);
    moveTip(lock, { ...branch, drifted: 0 }, found, 'accepted', seq);
    return landings;
  });
}
