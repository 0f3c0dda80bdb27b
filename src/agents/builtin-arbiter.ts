import type { Decision } from '../broker/decisions/decisions.js';
import { hasWaitedTooLong } from '../broker/decisions/waiting-for-checks.js';
import { flagOutcome } from '../broker/flags/arbiter-wait.js';
import { reviewStatus } from '../broker/reviews/verdicts.js';
import type { Broker } from '../broker/store/broker.js';
import { taskById } from '../broker/tasks/tasks.js';
import type { Call } from '../protocol/client.js';

/** Who met a review rule of the merge. Empty for anything but a merge. */
function approversOf(broker: Broker, { task: id, candidate }: Decision): string[] {
  const task = id && taskById(broker, id);
  if (!task || !candidate || !broker.business.projects.has(task.project)) return [];
  const { rules, approvals, objections } = reviewStatus(broker, task, candidate);
  const isReviewed = objections.length === 0 && rules.some(({ lacking }) => lacking === 0);
  return isReviewed ? approvals.map(({ instance }) => instance) : [];
}

export function decisionsAwaiting(broker: Broker, arbiter: string): Decision[] {
  return broker.all("SELECT * FROM decisions WHERE state = 'open' AND NOT untold AND route = ? ORDER BY seq", arbiter);
}

/** Approves a merge that has met a review rule and that no flag stops, and passes everything else to people. */
export async function arbitrate(broker: Broker, call: Call, decision: Decision): Promise<void> {
  const { id, task, candidate } = decision;
  const approvers = approversOf(broker, decision);
  if (approvers.length === 0 || !task || !candidate) {
    const reason = 'A built-in arbiter decides only merges that have met a review rule.';
    await call('pass_decision', { decision: id, reason });
    return;
  }
  const flags = flagOutcome(broker, taskById(broker, task), candidate);
  if (flags.is === 'stopped') await call('pass_decision', { decision: id, reason: flags.reason });
  if (flags.is === 'pending' && hasWaitedTooLong(decision))
    await call('pass_decision', { decision: id, reason: `The checks of ${candidate} have taken too long.` });
  if (flags.is === 'clear') {
    const reason = `${approvers.join(' and ')} approved ${candidate}.`;
    await call('resolve_decision', { decision: id, choice: 'yes', reason });
  }
}
