import { shortCommit } from '../../protocol/ids.js';
import { advanceRefusedTasks } from '../tasks/advance-task.js';
import { taskById } from '../tasks/tasks.js';
import { voidDecisionsOn } from '../tasks/task-verbs.js';
import type { Branch } from './branches.js';
import type { CarriedOut } from './intents.js';
import type { Landing } from './landings.js';
import type { Lock } from './lock.js';
import { type Acceptance, recordAcceptance, recordMove } from './record-move.js';
import { tellOutcome } from './refuse-landing.js';

/** What follows from a move of a branch, and from the landings in it. */
function followMove(lock: Lock, landings: Landing[]): void {
  const { broker, project } = lock;
  for (const landing of landings) {
    const { task, candidate, branch, commit } = landing;
    voidDecisionsOn(lock, taskById(broker, task), `${task} has landed.`);
    tellOutcome(broker, landing, `${candidate} landed on ${branch} as ${shortCommit(String(commit))}.`);
  }
  advanceRefusedTasks(broker, project);
}

/** Records a move of a protected branch, and does what follows from it, in one transaction. */
export function finishMove(lock: Lock, moved: CarriedOut): void {
  lock.broker.atomically(() => followMove(lock, recordMove(lock, moved)));
}

/** The same for a drifted branch that a person takes as it is. */
export function finishAcceptance(lock: Lock, branch: Branch, acceptance: Acceptance): void {
  lock.broker.atomically(() => followMove(lock, recordAcceptance(lock, branch, acceptance)));
}
