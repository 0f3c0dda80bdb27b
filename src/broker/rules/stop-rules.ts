import { ruleOf, ruleResolver } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { notFound } from '../../protocol/refusal.js';
import { decisionsOn } from '../decisions/live-decisions.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import type { Task } from '../tasks/tasks.js';
import { saying } from '../views/stage.js';
import { adoptRule, listRules, tellStopped } from './rule-book.js';

// Stopping a rule waits for no lock, as a revocation does not: the last check before a move sees it.

export function rulesAreOn(broker: Broker): boolean {
  return !broker.one("SELECT 1 FROM rule_stops WHERE state = 'off'");
}

/** The texts of the project's rules that are off, suspended or lapsed. */
export function stoppedRules(broker: Broker, project: string): string[] {
  return broker.column("SELECT text FROM rule_standing WHERE project = ? AND state != 'on' ORDER BY text", project);
}

export function switchRules(broker: Broker, actor: string, { on, reason }: Input<'switch_rules'>): void {
  if (on === rulesAreOn(broker)) return;
  broker.atomically(() => {
    const why = `${actor} switched all rules off${saying(reason)}`;
    if (on) broker.run("DELETE FROM rule_stops WHERE state = 'off'");
    else broker.run("INSERT INTO rule_stops VALUES ('*', '*', 'off', ?)", why);
    appendEvent(broker, on ? 'rules.on' : 'rules.off', actor, null, { reason });
    broker.changes.announce(broker.business.projects.keys());
  });
}

/**
 * Call it in the transaction that submits the revert of a landed task. If a rule landed that task, every rule of that
 * name in the project is suspended, whatever its text becomes. Returns the name.
 */
export function suspendRuleThatLanded(broker: Broker, actor: string, landed: Task, reason: string): string | undefined {
  const { id: task, project } = landed;
  const spent = decisionsOn(broker, task).find(({ state, candidate }) => state === 'consumed' && candidate);
  const name = ruleOf(spent?.resolvedBy);
  if (!name) return undefined;
  const why = `${actor} asked to revert ${task}, which it landed${saying(reason)}`;
  broker.atomically(() => {
    if (!broker.run("INSERT OR IGNORE INTO rule_stops VALUES (?, ?, 'suspended', ?)", project, name, why)) return;
    appendEvent(broker, 'rule.suspended', actor, ruleResolver(name), { project, name, task, reason });
    tellStopped(broker, project, name, `is suspended, since ${why}`);
  });
  return name;
}

export function restoreRule(broker: Broker, actor: string, { project, name, reason }: Input<'restore_rule'>): void {
  broker.atomically(() => {
    const named = listRules(broker, project).filter(({ rule }) => rule.name === name);
    if (broker.run('DELETE FROM rule_stops WHERE project = ? AND name = ?', project, name))
      appendEvent(broker, 'rule.restored', actor, ruleResolver(name), { project, name, reason });
    else if (named.length === 0) notFound(`rule of ${project} named`, name, 'List them with: landgate rules list');
    for (const { rule, state } of named) if (state === 'lapsed') adoptRule(broker, project, rule, actor);
  });
}
