import { shortCommit } from '../../protocol/ids.js';
import { decisionById, spendDecision } from '../decisions/decisions.js';
import { latestVerdicts } from '../reviews/verdicts.js';
import { now } from '../store/broker.js';
import type { EventBody } from '../store/trail.js';
import { advanceRefusedTasks } from '../tasks/advance-task.js';
import { updateCandidate } from '../tasks/candidates.js';
import { taskById, updateTask } from '../tasks/tasks.js';
import { voidDecisionsOn } from '../tasks/task-verbs.js';
import { branchOf, moveTip } from './branches.js';
import { closeIntent, type LandedMember, type LandIntent } from './intents.js';
import { type Landing, landingById, landingEvent, tellOutcome } from './landings.js';
import type { Lock } from './lock.js';

function recordMember(
  lock: Lock,
  { landing: id, commit, gateRun }: LandedMember,
  note: EventBody,
  endsBatch: boolean,
): void {
  const { broker } = lock;
  const queued = landingById(broker, id);
  const decision = decisionById(broker, queued.decision);
  const approvedBy = latestVerdicts(broker, queued.task)
    .filter(({ verdict, candidate }) => verdict === 'approve' && candidate === queued.candidate)
    .map(({ instance }) => instance);
  const grounds = { approvedBy, resolvedBy: decision.resolvedBy, run: gateRun, waiveGate: decision.waiveGate };

  spendDecision(broker, decision);
  const endedSeq = landingEvent(broker, 'landed', queued.lander, queued, { commit, ...grounds, ...note });
  const endedAt = now();
  const landing = broker.update<Landing>('landings', id, { state: 'landed', commit, gateRun, endedAt, endedSeq });
  const task = updateTask(broker, taskById(broker, landing.task), { state: 'landed', commit, endedAt });
  updateCandidate(broker, landing.candidate, { refusal: null, ...(gateRun && { gateRun }) });
  voidDecisionsOn(lock, task, `${task.id} has landed.`);
  tellOutcome(broker, landing, `${landing.candidate} landed on ${landing.branch} as ${shortCommit(commit)}.`);
  // A commit inside a batch has had no run of its own, so it must not count as a tip that a branch may start at.
  if (endsBatch) moveTip(lock, branchOf(broker, lock.project, landing.branch), commit, 'landed', endedSeq);
}

/** The one place that spends a merge decision: once the ref has moved, for the whole batch, in one transaction. */
export function recordLand(lock: Lock, { members }: Pick<LandIntent, 'members'>, note: EventBody = {}): void {
  lock.broker.atomically(() => {
    for (const [index, member] of members.entries())
      recordMember(lock, member, note, member.gateRun === null || member.gateRun !== members[index + 1]?.gateRun);
    closeIntent(lock);
    advanceRefusedTasks(lock.broker, lock.project);
  });
}
