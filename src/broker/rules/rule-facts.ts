import { touches } from '../../protocol/globs.js';
import { ruleOf, ruleResolver } from '../../protocol/ids.js';
import { needsSecret, stepsSeeing, untestedPaths } from '../../protocol/settings/gate-definition.js';
import { everyStep } from '../../protocol/settings/gate-settings.js';
import type { AutoLandRule, RuleFacts } from '../../protocol/settings/rule-settings.js';
import { runsOutside } from '../../protocol/settings/runner-settings.js';
import type { Decision } from '../decisions/decisions.js';
import { flagAnswers } from '../flags/flag-answers.js';
import { isOwnWork } from '../reviews/review-rules.js';
import { projectFor } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { latestRound, pathsOf } from '../tasks/candidates.js';
import { authorsOf, type Task } from '../tasks/tasks.js';
import { judgeRule } from './auto-land.js';

/** A rule's landings of the last day, and its approvals on their way that were raised before a given decision. */
const USED = `SELECT 1 FROM decisions CROSS JOIN tasks ON tasks.id = decisions.task
  CROSS JOIN candidates ON candidates.id = decisions.candidate WHERE tasks.project = ? AND resolvedBy = ?
  AND (decisions.state = 'consumed' AND julianday(endedAt) > julianday('now', '-1 day')
    OR decisions.state = 'approved' AND decisions.seq < ?
      AND (refusal IS NULL OR EXISTS (SELECT 1 FROM landings WHERE task = tasks.id AND endedSeq IS NULL)))`;
const STANDING = 'SELECT state, setBy FROM rule_standing WHERE project = ? AND text = ?';
const FROM_FORGE =
  'SELECT 1 FROM task_commits CROSS JOIN upstream_commits USING ("commit") WHERE task = ? AND project = ?';

/** The tasks, this one among them, in which someone has said no to its work. */
export function stoppedIn(broker: Broker, { id, project }: Task): string[] {
  return broker.column('SELECT DISTINCT stoppedIn FROM stopped_work WHERE task = ? AND project = ?', id, project);
}

/** What the record says of the task's latest round. `approved` is the decision, once the rule has approved it. */
export function factsFor(broker: Broker, task: Task, rule: AutoLandRule, approved?: Decision): RuleFacts {
  const project = projectFor(broker, task.project, task.into);
  const { name, gate, peoplePaths } = project;
  const { id, joins } = latestRound(broker, task);
  const [paths, authors, flags] = [pathsOf(broker, id), authorsOf(broker, task), flagAnswers(broker, project, id)];
  const { state = 'off', setBy = '' } = broker.one<Pick<RuleFacts, 'state' | 'setBy'>>(STANDING, name, rule) ?? {};
  // Attributes are part of the key of every job below them.
  const steps = paths.some((path) => path.endsWith('.gitattributes')) ? everyStep(gate) : stepsSeeing(gate, paths);
  return {
    state,
    setBy,
    ownWork: isOwnWork({ name: setBy, person: true }, authors, project),
    paths,
    reserved: paths.filter((path) => touches([path], peoplePaths)),
    untested: untestedPaths(gate, paths),
    lines: broker.column<number | null>('SELECT lines FROM change_sizes WHERE candidate = ?', id)[0] ?? null,
    authors: authors.map((one) => ({ name: one, role: broker.business.instances.get(one)?.role.name ?? null })),
    landedToday: broker.column(USED, name, ruleResolver(rule.name), approved?.seq ?? Infinity).length,
    needsSecrets: needsSecret(gate, steps) || (steps.length > 0 && runsOutside(gate)),
    fromForge: !!broker.one(FROM_FORGE, task.id, name),
    pullAuthors: broker.column('SELECT DISTINCT author FROM pull_authors WHERE task = ?', task.id),
    joinsBranch: joins.length > 0,
    stoppedIn: stoppedIn(broker, task),
    flags: flags.raised,
    unanswered: [...flags.pending, ...flags.unanswered],
  };
}

/** If a rule approved the decision: the bounds that it breaks, as the rule and the facts now stand. */
export function brokenBounds(broker: Broker, task: Task, decision: Decision): string[] {
  const name = ruleOf(decision.resolvedBy);
  if (!name) return [];
  const rule = projectFor(broker, task.project, task.into).autoLand?.find((one) => one.name === name);
  return rule ? judgeRule(rule, factsFor(broker, task, rule, decision)).map(({ bound }) => bound) : ['removed'];
}
