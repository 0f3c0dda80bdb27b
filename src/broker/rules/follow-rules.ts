import { ruleResolver, SERVICE } from '../../protocol/ids.js';
import { type Decision, decisionById } from '../decisions/decisions.js';
import { hasWaitedTooLong } from '../decisions/waiting-for-checks.js';
import { tellRoute } from '../decisions/raise-decision.js';
import { tellRaiser } from '../decisions/void-decision.js';
import type { Lock } from '../landing/lock.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { taskById } from '../tasks/tasks.js';
import { approveByRule } from './approve-by-rule.js';
import { outlooksOf, rulesFor, whyNoRule } from './rule-outlook.js';

export function projectsWithOpenMerges(broker: Broker): string[] {
  const sql = `SELECT DISTINCT tasks.project FROM decisions CROSS JOIN tasks ON tasks.id = task
    WHERE decisions.state = 'open' AND decisions.candidate NOT NULL`;
  return broker.column(sql);
}

/** The project's open merge decisions that a rule may take, or has been waiting for. */
export function decisionsForRules(broker: Broker, project: string): Decision[] {
  const sql = `SELECT decisions.* FROM decisions CROSS JOIN tasks ON tasks.id = task
    WHERE decisions.state = 'open' AND decisions.candidate NOT NULL AND tasks.project = ?
      AND (untold OR EXISTS (SELECT 1 FROM rules WHERE rules.project = tasks.project)) ORDER BY decisions.seq`;
  return broker
    .all<Decision>(sql, project)
    .filter(({ untold, target }) => untold || rulesFor(broker, taskById(broker, target)).length > 0);
}

function putToRoute(broker: Broker, project: string, decision: Decision, reason: string): void {
  const { id, task, candidate, untold } = decision;
  if (!untold || !task || !candidate) return;
  broker.update<Decision>('decisions', id, { untold: 0 });
  appendEvent(broker, 'rule.declined', SERVICE, id, { project, task, candidate, decision: id, reason });
  tellRoute(broker, decision);
}

/**
 * Notes which rule an open merge decision waits for, and tells its route once there is none or the wait is too long.
 * Returns the rule that can approve it now, if any. None can while git fails to measure the work that was refused.
 */
export function followDecision(broker: Broker, { id }: Decision, isMeasured = true): string | undefined {
  const decision = decisionById(broker, id);
  const { state, candidate } = decision;
  if (state !== 'open' || !candidate) return undefined;
  const task = taskById(broker, decision.target);
  const { project } = task;
  const outlooks = outlooksOf(broker, task);
  const likely = outlooks.find(({ misses }) => misses.length === 0);
  if (isMeasured && likely?.awaits.length === 0) return likely.rule.name;

  const awaitedBy = likely && !likely.awaits.includes('size') ? likely.rule.name : null;
  broker.atomically(() => {
    if (awaitedBy !== decision.awaitedBy) broker.update<Decision>('decisions', id, { awaitedBy });
    if (awaitedBy && !decision.awaitedBy)
      appendEvent(broker, 'rule.awaiting', SERVICE, ruleResolver(awaitedBy), {
        project,
        task: task.id,
        candidate,
        decision: id,
      });
    if (!likely) putToRoute(broker, project, decision, whyNoRule(outlooks));
    else if (hasWaitedTooLong(decision))
      putToRoute(broker, project, decision, `The rule ${likely.rule.name} has waited too long for an answer.`);
  });
  return undefined;
}

/** Looks again under the lock, and lets the rule approve. */
export function applyRules(lock: Lock, open: Decision): void {
  const { broker } = lock;
  broker.atomically(() => {
    const name = followDecision(broker, open);
    const approved = name && approveByRule(lock, decisionById(broker, open.id), name);
    if (!approved) return;
    const { id, action, target, choice, resolvedBy, reason } = approved;
    tellRaiser(broker, approved, `${resolvedBy} approved ${id} (${action} on ${target}) with ${choice}: ${reason}`);
  });
}
