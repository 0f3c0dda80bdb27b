import type { CommitId } from '../../protocol/ids.js';
import type { Decision } from '../decisions/decisions.js';
import { advanceRefusedTasks } from '../tasks/advance-task.js';
import { latestRound } from '../tasks/candidates.js';
import { taskById } from '../tasks/tasks.js';
import { type Branch, branchEvent, branchOf, moveTip, saveBranch } from './branches.js';
import { closeIntent, type PersonIntent } from './intents.js';
import { insertLanding, landingOf } from './landings.js';
import type { Lock } from './lock.js';
import { recordLand } from './record-land.js';

/** Records that a person started a protected branch, or put it back at its recorded tip. */
export function recordMove(lock: Lock, { kind, branch: name, from, to, person, reason }: PersonIntent): void {
  const { broker, project } = lock;
  broker.atomically(() => {
    const branch = { ...branchOf(broker, project, name), drifted: 0 } as const;
    if (kind === 'create') {
      moveTip(lock, branch, to, 'created', branchEvent(broker, 'created', person, branch, { commit: to }));
    } else {
      branchEvent(broker, 'reconciled', person, branch, { choice: 'restore', found: from, commit: to, reason });
      saveBranch(broker, branch);
    }
    closeIntent(lock);
    advanceRefusedTasks(broker, project);
  });
}

export interface Acceptance {
  person: string;
  reason: string;
  found: CommitId | null;
  /** The new commits that are exactly the landing of an approved decision, oldest first. */
  landed: { decision: Decision; commit: CommitId }[];
}

/** Records that a person took a drifted branch as it is. */
export function recordAcceptance(lock: Lock, branch: Branch, { person, reason, found, landed }: Acceptance): void {
  const { broker, project } = lock;
  broker.atomically(() => {
    const members = landed.map(({ decision, commit }) => {
      const task = taskById(broker, decision.target);
      const candidate = latestRound(broker, task);
      const landing = landingOf(broker, decision.id) ?? insertLanding(lock, { task, candidate, decision });
      return { landing: landing.id, commit, gateRun: null };
    });
    recordLand(lock, { members }, { reconciledBy: person });
    const body = { choice: 'accept', recorded: branch.tip, commit: found, reason };
    const seq = branchEvent(broker, 'reconciled', person, branch, body);
    moveTip(lock, { ...branch, drifted: 0 }, found, 'accepted', seq);
    advanceRefusedTasks(broker, project);
  });
}
