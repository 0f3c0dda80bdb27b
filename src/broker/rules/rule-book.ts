import { OPERATOR, ruleResolver, SERVICE } from '../../protocol/ids.js';
import type { RuleView } from '../../protocol/operations/rules.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';
import type { AutoLandRule } from '../../protocol/settings/rule-settings.js';
import { isAdministrator, requireAdministrator } from '../authority/classify.js';
import { notify } from '../messages/messages.js';
import type { Instance } from '../settings/business.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';

// The business file says what the rules are. The record adds whose approval each is.

interface StoredRule extends Pick<RuleView, 'project' | 'state' | 'setBy' | 'setAt'> {
  name: string;
  text: string;
}

/** The project's own rules, and then those of its branches. */
function rulesIn({ autoLand = [], branches = {} }: ProjectSettings): Pick<RuleView, 'branch' | 'rule'>[] {
  return [
    ...autoLand.map((rule) => ({ branch: null, rule })),
    ...Object.entries(branches).flatMap(([branch, own]) => (own.autoLand ?? []).map((rule) => ({ branch, rule }))),
  ];
}

export function requireRuleMaker(caller: Instance): Instance {
  requireAdministrator(caller, 'Changing the rules');
  return caller;
}

function administratorsOf({ business }: Broker): string[] {
  return [...business.instances.values()].filter(isAdministrator).map(({ name }) => name);
}

export function tellStopped(broker: Broker, project: string, name: string, news: string): void {
  const body = `The rule ${name} of ${project} ${news}\nTo put it back in force: landgate rules restore ${project} ${name}`;
  notify(broker, administratorsOf(broker), 'RESULT', body, {});
}

/** From now on the rule's approval is that of `setBy`. */
export function adoptRule(broker: Broker, project: string, rule: AutoLandRule, setBy: string): void {
  broker.run('INSERT OR REPLACE INTO rules VALUES (?, ?, ?, ?, ?, 0)', project, rule.name, rule, setBy, now());
  const actor = setBy === OPERATOR ? SERVICE : setBy;
  appendEvent(broker, 'rule.set', actor, ruleResolver(rule.name), { project, rule, setBy });
}

/** Like a revocation, it waits for no lock: the last check before a move sees it. */
export function lapseRules(broker: Broker, actor: string, setBy: string): void {
  const sql = 'UPDATE rules SET lapsed = 1 WHERE setBy = ? AND NOT lapsed RETURNING *';
  for (const { project, name, text } of broker.all<StoredRule>(sql, setBy)) {
    appendEvent(broker, 'rule.lapsed', actor, ruleResolver(name), { project, rule: JSON.parse(text), setBy });
    tellStopped(broker, project, name, `has lapsed with ${setBy}, who set it.`);
  }
}

/** Brings the record in line with a business file that has come into force by an edit of `editor`'s. */
export function recordRules(broker: Broker, editor: string): void {
  const administrators = administratorsOf(broker);
  const fresh = new Map(
    [...broker.business.projects].flatMap(([project, settings]) =>
      rulesIn(settings).map(({ rule }) => [`${project} ${JSON.stringify(rule)}`, { project, rule }] as const),
    ),
  );
  for (const { project, name, text } of broker.all<StoredRule>('SELECT * FROM rules')) {
    if (fresh.delete(`${project} ${text}`)) continue;
    broker.run('DELETE FROM rules WHERE project = ? AND text = ?', project, text);
    appendEvent(broker, 'rule.removed', editor, ruleResolver(name), { project, rule: JSON.parse(text) });
  }
  // No command lets anyone else write a rule, so one that comes with their edit was written by hand.
  const setBy = administrators.includes(editor) ? editor : OPERATOR;
  for (const { project, rule } of fresh.values()) adoptRule(broker, project, rule, setBy);
  for (const setter of broker.column<string>('SELECT DISTINCT setBy FROM rules WHERE setBy != ?', OPERATOR))
    if (!administrators.includes(setter)) lapseRules(broker, editor, setter);
}

function reasonFor(broker: Broker, { project, name, state, setBy }: StoredRule): string | null {
  if (state === 'on') return null;
  if (state === 'lapsed') return `${setBy}, who set it, was revoked or is no longer an administrator.`;
  const sql = 'SELECT reason FROM rule_stops WHERE state = ? AND project IN (?, ?) AND name IN (?, ?)';
  return broker.column<string>(sql, state, project, '*', name, '*')[0] ?? null;
}

const LANDED = `SELECT count(*) AS landed, count(*) FILTER (WHERE julianday(endedAt) > julianday('now', '-1 day')) AS landedToday
  FROM decisions CROSS JOIN tasks ON tasks.id = task
  WHERE resolvedBy = ? AND decisions.state = 'consumed' AND tasks.project = ?`;

export function listRules(broker: Broker, only?: string): RuleView[] {
  const projects = [...broker.business.projects].filter(([project]) => project === (only ?? project));
  return projects.flatMap(([project, settings]) =>
    rulesIn(settings).flatMap(({ branch, rule }) =>
      broker.all<StoredRule>('SELECT * FROM rule_standing WHERE project = ? AND text = ?', project, rule).map((row) => {
        const { state, setBy, setAt } = row;
        const counts = broker.one(LANDED, ruleResolver(rule.name), project) as Pick<RuleView, 'landed' | 'landedToday'>;
        return { project, branch, rule, state, reason: reasonFor(broker, row), setBy, setAt, ...counts };
      }),
    ),
  );
}
