import { isLive, latestMergeDecision } from '../decisions/live-decisions.js';
import { verdictsOf } from '../reviews/verdicts.js';
import type { Broker } from '../store/broker.js';
import type { Candidate } from './candidates.js';
import { roundsOf } from './rounds.js';
import type { Task } from './tasks.js';

/**
 * The round before the task's latest, if the latest may be another job that was submitted on the same branch: nothing
 * was wrong with the earlier one, and nobody has judged the later.
 */
export function displacedRound(broker: Broker, task: Task): Candidate | undefined {
  const [latest, earlier] = roundsOf(broker, task).toReversed();
  if (!latest || !earlier || earlier.refusal || earlier.commit === latest.commit) return undefined;
  const decision = latestMergeDecision(broker, task.id, latest.id);
  const judged = verdictsOf(broker, task.id).some(
    ({ candidate, verdict }) => candidate === latest.id || (candidate === earlier.id && verdict === 'changes'),
  );
  return judged || (decision && isLive(decision)) ? undefined : earlier;
}

/** Whether a reviewer approved the round, or a merge decision was raised for it. */
export function wasApproved(broker: Broker, { id, task }: Candidate): boolean {
  const approved = verdictsOf(broker, task).some(({ candidate, verdict }) => candidate === id && verdict === 'approve');
  return approved || !!latestMergeDecision(broker, task, id);
}
