import type { TaskId } from '../../protocol/ids.js';
import { hasLapsed } from '../decisions/decision-refusals.js';
import type { Decision } from '../decisions/decisions.js';
import { voidDecision } from '../decisions/void-decision.js';
import type { Verdict } from '../reviews/verdicts.js';
import { lapseRules } from '../rules/rule-book.js';
import type { Broker } from '../store/broker.js';
import { taskEvent } from '../tasks/change-task.js';
import { taskById } from '../tasks/tasks.js';

const IN_FORCE = `verdict = 'approve' AND NOT lapsed AND candidate IN (SELECT candidate FROM tasks WHERE state = 'open')`;
const LAPSE_VERDICTS = `UPDATE verdicts SET lapsed = 1 WHERE instance = ? AND task = coalesce(?, task) AND ${IN_FORCE}
  RETURNING *`;
const LAPSE_DECISIONS = `UPDATE decisions SET lapsed = 1 WHERE state = 'approved' AND NOT lapsed
  AND (resolvedBy = ? OR id IN (SELECT subject FROM events WHERE kind = 'decision.waived' AND actor = ?)) RETURNING *`;
const UNDO_OVERRIDES = `UPDATE decisions SET overriddenBy = NULL
  WHERE task IN (SELECT id FROM tasks WHERE state = 'open') AND overriddenBy = ? AND coalesce(revokedBy, resolvedBy) != overriddenBy`;

export function voidLapsedDecision(broker: Broker, decision: Decision): void {
  const { code, message } = hasLapsed(decision);
  voidDecision(broker, decision, code, message);
}

/** Ends the instance's approvals of all open tasks, or of one. */
export function lapseVerdicts(broker: Broker, actor: string, instance: string, only?: TaskId): void {
  for (const { task, candidate } of broker.all<Verdict>(LAPSE_VERDICTS, instance, only)) {
    broker.run('DELETE FROM review_requests WHERE candidate = ? AND instance = ?', candidate, instance);
    taskEvent(broker, 'verdict.lapsed', actor, taskById(broker, task), { candidate, reviewer: instance });
  }
}

/**
 * Takes away what a revoked instance approved, in the revocation's transaction. That waits for no lock, so a merge
 * decision is only marked: `checkLand` refuses it from now on, and `voidLapsed` ends it.
 */
export function lapseApprovals(broker: Broker, actor: string, instance: string): void {
  lapseVerdicts(broker, actor, instance);
  for (const decision of broker.all<Decision>(LAPSE_DECISIONS, instance, instance)) {
    if (!decision.candidate) voidLapsedDecision(broker, decision);
  }
  broker.run(UNDO_OVERRIDES, instance);
  lapseRules(broker, actor, instance);
}

/** Each instance whose approval of something unlanded or unspent is in force. A rule is judged again at the landing. */
export function approversOfOpenWork(broker: Broker): string[] {
  return broker.column(`SELECT instance FROM verdicts WHERE ${IN_FORCE}
    UNION SELECT resolvedBy FROM decisions WHERE state = 'approved' AND NOT lapsed AND resolvedBy NOT LIKE 'rule:%'
    UNION SELECT actor FROM events WHERE kind = 'decision.waived'
      AND subject IN (SELECT id FROM decisions WHERE state = 'approved' AND NOT lapsed)`);
}
