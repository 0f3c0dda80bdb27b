import { ruleOf } from '../../protocol/ids.js';
import type { Miss } from '../../protocol/operations/rules.js';
import { gateDigest, stepsSeeing } from '../../protocol/settings/gate-definition.js';
import type { AutoLandRule, RuleFacts } from '../../protocol/settings/rule-settings.js';
import { decisionsOn, latestMergeDecision } from '../decisions/live-decisions.js';
import { flagAnswers } from '../flags/flag-answers.js';
import { gateRunById, hasFailed } from '../gates/gate-history.js';
import { tipIsMendedFor } from '../gates/mended-tip.js';
import { reviewStatus } from '../reviews/verdicts.js';
import { type Project, projectFor } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { type Candidate, latestRound, pathsOf } from '../tasks/candidates.js';
import type { Task } from '../tasks/tasks.js';
import { gateFailure, latestAct, obstacleOf } from '../views/task-hindrances.js';
import { judgeRule } from './auto-land.js';
import { factsFor } from './rule-facts.js';
import { missOf } from './rule-wording.js';

/** How one rule stands to a round. It takes it once both lists are empty. */
export interface RuleOutlook {
  rule: AutoLandRule;
  misses: Miss[];
  /** What has yet to answer. */
  awaits: ('size' | 'gate' | 'flags')[];
}

function gateOn(broker: Broker, { gate }: Project, round: Candidate): 'green' | 'due' | Miss {
  if (stepsSeeing(gate, pathsOf(broker, round.id)).length === 0) return 'green';
  const run = round.gateRun && gateRunById(broker, round.gateRun);
  const [digest] = broker.column('SELECT digest FROM candidate_runs WHERE candidate = ?', round.id);
  if (!run || (digest ?? run.digest) !== gateDigest(gate) || (run.tipRed && tipIsMendedFor(broker, run.id)))
    return 'due';
  if (run.state === 'unavailable') return { bound: 'gate', message: `The gate could not be run in ${run.id}.` };
  if (hasFailed(run)) return { bound: 'gate', message: gateFailure(run) };
  return run.state === 'green' ? 'green' : 'due';
}

/** What keeps every rule from the round, beside the facts that a rule is judged on. */
function hindrancesOf(broker: Broker, task: Task, round: Candidate): Miss[] {
  const decisions = decisionsOn(broker, task.id).filter(({ candidate }) => candidate === round.id);
  const voided = decisions.find(({ voidCode, resolvedBy }) => voidCode === 'person-required' && ruleOf(resolvedBy));
  // A built-in arbiter passes on whatever it cannot decide, which says nothing about the change.
  const passer = decisions
    .filter(({ routeRule }) => routeRule === 'passed-on')
    .map(({ id }) => latestAct(broker, 'decision.passed', id).actor)
    .find((actor) => !broker.business.instances.get(actor)?.settings.builtin);
  const found = {
    voided: voided && `${voided.id} is void, so people decide: ${voided.reason}`,
    passedOn: passer && `${passer} passed it on to people.`,
    reviews: !reviewStatus(broker, task, round.id).met && 'It has not met its review rules.',
    obstacle: task.state === 'open' && obstacleOf(broker, task, round)?.reason,
  };
  return Object.entries(found).flatMap(([bound, message]) => (message ? { bound, message } : []));
}

/** `supposed` replaces facts, for a rule that is only tried. */
export function outlookOf(broker: Broker, task: Task, rule: AutoLandRule, supposed?: Partial<RuleFacts>): RuleOutlook {
  const project = projectFor(broker, task.project, task.into);
  const round = latestRound(broker, task);
  const { pending, unanswered } = flagAnswers(broker, project, round.id);
  const isMeasured = !!broker.one('SELECT 1 FROM change_sizes WHERE candidate = ?', round.id);
  const facts = { ...factsFor(broker, task, rule), unanswered, ...(!isMeasured && { lines: 0 }), ...supposed };
  const gate = gateOn(broker, project, round);
  const awaited = { size: !isMeasured, gate: gate === 'due', flags: pending.length > 0 };
  return {
    rule,
    misses: [
      ...judgeRule(rule, facts).map((breach) => missOf(breach, rule, facts)),
      ...hindrancesOf(broker, task, round),
      ...(typeof gate === 'string' ? [] : [gate]),
    ],
    awaits: (['size', 'gate', 'flags'] as const).filter((what) => awaited[what]),
  };
}

export function rulesFor(broker: Broker, { project, into }: Task): AutoLandRule[] {
  return broker.business.projects.has(project) ? (projectFor(broker, project, into).autoLand ?? []) : [];
}

export function outlooksOf(broker: Broker, task: Task): RuleOutlook[] {
  return task.candidate ? rulesFor(broker, task).map((rule) => outlookOf(broker, task, rule)) : [];
}

/** The first rule that nothing known keeps from the task's latest round. */
export function likelyRule(broker: Broker, task: Task): RuleOutlook | undefined {
  return outlooksOf(broker, task).find(({ misses }) => misses.length === 0);
}

/** The rule that will approve the task's open merge decision if its runs turn out well. It causes those runs. */
export function ruleAwaiting(broker: Broker, task: Task): AutoLandRule | undefined {
  const decision = latestMergeDecision(broker, task.id, task.candidate);
  return decision?.state === 'open' && decision.awaitedBy ? likelyRule(broker, task)?.rule : undefined;
}

/** In a sentence, why no rule takes the round: by the rule that comes nearest. */
export function whyNoRule(outlooks: RuleOutlook[]): string {
  const [nearest] = outlooks.toSorted((one, other) => one.misses.length - other.misses.length);
  if (!nearest) return 'No rule applies to its branch.';
  return `The rule ${nearest.rule.name} does not take it. ${nearest.misses[0]?.message}`;
}
