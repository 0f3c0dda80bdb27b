import { ruleResolver } from '../../protocol/ids.js';
import { decisionEvent, updateDecision } from '../decisions/change-decision.js';
import type { Decision } from '../decisions/decisions.js';
import type { Lock } from '../landing/lock.js';
import { projectFor } from '../settings/projects.js';
import { now } from '../store/broker.js';
import { taskById } from '../tasks/tasks.js';
import { judgeRule } from './auto-land.js';
import { factsFor } from './rule-facts.js';

/**
 * The one place where a rule approves, and only an open merge decision. Its caller waits for the reviews and the gate,
 * which a landing checks for itself.
 */
export function approveByRule({ broker, project }: Lock, decision: Decision, name: string): Decision | undefined {
  if (decision.state !== 'open' || !decision.candidate) return undefined;
  const task = taskById(broker, decision.target);
  const rule = projectFor(broker, project, task.into).autoLand?.find((one) => one.name === name);
  const facts = rule && factsFor(broker, task, rule);
  if (!rule || !facts || judgeRule(rule, facts).length > 0) return undefined;

  const reason = `It is within the rule ${name}, which ${facts.setBy} set.`;
  const answer = { state: 'approved', choice: decision.approvalChoice, reason, waiveGate: null } as const;
  const resolvedBy = ruleResolver(name);
  return broker.atomically(() => {
    const approved = updateDecision(broker, decision, { ...answer, resolvedBy, resolvedAt: now() });
    decisionEvent(broker, 'decision.resolved', resolvedBy, approved, { ...answer, rule, facts });
    return approved;
  });
}
