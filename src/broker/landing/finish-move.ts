import { shortCommit } from '../../protocol/ids.js';
import { keepLandingRuns } from '../gates/candidate-runs.js';
import { keepRedJobs } from '../gates/red-tip.js';
import { advanceRefusedTasks } from '../tasks/advance-task.js';
import { taskById } from '../tasks/tasks.js';
import { voidDecisionsOn } from '../tasks/task-verbs.js';
import { type Branch, branchOf } from './branches.js';
import type { CarriedOut, LandedMember } from './intents.js';
import type { Landing } from './landings.js';
import type { Lock } from './lock.js';
import { type Acceptance, recordAcceptance, recordMove } from './record-move.js';
import { tellOutcome } from './refuse-landing.js';

/** What follows from a move of a branch, which `was` as given, and from the landings in it. */
function followMove(lock: Lock, was: Branch, landings: Landing[], members: LandedMember[] = []): void {
  const { broker, project } = lock;
  if (branchOf(broker, project, was.branch).tip !== was.tip) keepRedJobs(broker, was, members);
  for (const [index, { candidate }] of landings.entries()) keepLandingRuns(broker, candidate, members[index]);
  for (const landing of landings) {
    const { task, candidate, branch, commit } = landing;
    voidDecisionsOn(lock, taskById(broker, task), `${task} has landed.`);
    tellOutcome(broker, landing, `${candidate} landed on ${branch} as ${shortCommit(String(commit))}.`);
  }
  advanceRefusedTasks(broker, project);
}

/** Records a move of a protected branch, and does what follows from it, in one transaction. */
export function finishMove(lock: Lock, moved: CarriedOut): void {
  const was = branchOf(lock.broker, lock.project, moved.branch);
  const members = moved.kind === 'land' ? moved.members : [];
  lock.broker.atomically(() => followMove(lock, was, recordMove(lock, moved), members));
}

/** The same for a drifted branch that a person takes as it is. */
export function finishAcceptance(lock: Lock, branch: Branch, acceptance: Acceptance): void {
  lock.broker.atomically(() => followMove(lock, branch, recordAcceptance(lock, branch, acceptance)));
}
