import { MERGE } from '../../protocol/actions.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { raiseCommand } from '../decisions/decision-refusals.js';
import { reviewStatus } from '../reviews/verdicts.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { askLander, landerFor } from '../tasks/advance-task.js';
import { type Candidate, latestRound } from '../tasks/candidates.js';
import { taskEvent } from '../tasks/change-task.js';
import { openTaskById } from '../tasks/open-tasks.js';
import { authorsOf } from '../tasks/tasks.js';
import { hasEnded, latestLanding } from './landings.js';
import type { Lock } from './lock.js';

const BUILTIN_RETRIES = 3;

/** Retrying until a flaky gate passes would land work that fails it. A merge-gate that is an agent judges for itself. */
function requireRetryLeft(broker: Broker, { id }: Candidate): void {
  const sql = `SELECT actor FROM event_subjects CROSS JOIN events USING (seq)
    WHERE event_subjects.subject = ? AND kind = 'task.retried'`;
  const byAgents = broker.column<string>(sql, id).filter((actor) => !broker.business.instances.get(actor)?.person);
  if (byAgents.length < BUILTIN_RETRIES) return;
  throw new Refusal('limit-exceeded', `${id} has been retried ${BUILTIN_RETRIES} times.`, {
    next: 'Submit a new round, or ask a person to retry.',
  });
}

export function retryLanding(
  { broker }: Lock,
  caller: Instance,
  input: Input<'retry_landing'>,
): Output<'retry_landing'> {
  const task = openTaskById(broker, input.task);
  const { id } = task;
  if (!caller.person && task.assignee !== caller.name && !authorsOf(broker, task).includes(caller.name)) {
    throw new Refusal('not-owner', `Only an author or a person can ask for a retry of ${id}.`, {
      next: 'Ask one of them.',
    });
  }
  const candidate = latestRound(broker, task);
  const landing = latestLanding(broker, id);
  if (landing && !hasEnded(landing)) {
    throw new Refusal('invalid-request', `${id} is in the queue as ${landing.id}.`, { next: 'Wait for that landing.' });
  }
  const { met, objections } = reviewStatus(broker, task, candidate.id);
  if (!met)
    throw new Refusal(
      objections.length > 0 ? 'review-changes' : 'review-missing',
      `${candidate.id} has not met its review rules.`,
    );
  const lander = landerFor(broker, candidate);
  if (!lander) {
    throw new Refusal('not-found', 'No merge-gate instance is in use.', {
      next: `A person makes a token for one, or runs: ${raiseCommand({ action: MERGE, target: id })}`,
    });
  }
  if (!caller.person && broker.business.instances.get(lander)?.settings.builtin) requireRetryLeft(broker, candidate);
  return broker.atomically(() => {
    const why = `${caller.name} asks for another try of ${candidate.id}${input.reason ? `: ${input.reason}\n` : '.'}`;
    taskEvent(broker, 'task.retried', caller.name, task, { candidate: candidate.id, reason: input.reason });
    return { task: id, asked: lander, message: askLander(broker, candidate, lander, why, true) };
  });
}
