import { isDeepStrictEqual } from 'node:util';
import { judgeRule } from '../../broker/rules/auto-land.js';
import type { EventBody } from '../../protocol/events/events.js';
import { touches } from '../../protocol/globs.js';
import { jobsSeeing, neededSteps, untestedPaths } from '../../protocol/settings/gate-definition.js';
import type { RuleFacts } from '../../protocol/settings/rule-settings.js';
import type { Policy } from './policy-history.js';
import type { TrailRun } from './replay.js';

/** A rule's approval, as the trail gives it. */
export interface RuleApproval {
  name: string;
  facts: RuleFacts;
}

/** What a landing rests on, beside its runs. */
export interface Grounds {
  /** Policy may change between the last check and the record of a move, so any one of these may explain it. */
  policies: Policy[];
  byRule: RuleApproval | undefined;
  waived: boolean;
}

function breachOf({ rules, gate, peoplePaths }: Policy, { name, facts }: RuleApproval): string | undefined {
  const found = rules.find(({ rule }) => rule.name === name);
  if (!found) return `the trail has no rule ${name} for that branch`;
  const { paths } = facts;
  const reserved = paths.filter((path) => touches([path], peoplePaths));
  const judged = { ...facts, state: found.state, reserved, untested: untestedPaths(gate, paths) };
  const bounds = judgeRule(found.rule, judged).map(({ bound }) => bound);
  return bounds.length > 0 ? `the rule ${name} did not hold (${bounds.join(', ')})` : undefined;
}

/** What is wrong with a rule's approval, under the policy of that moment. */
export function faultInApproval(
  name: string,
  { rule, facts }: EventBody<'decision.resolved'>,
  policy: Policy | undefined,
): string | undefined {
  if (!facts) return 'it gives no facts';
  const found = policy?.rules.find((one) => one.rule.name === name && isDeepStrictEqual(one.rule, rule));
  if (!policy || !found) return `the trail has no rule ${name} with that text for that branch`;
  if (found.setBy !== facts.setBy) return `${facts.setBy} had not set the rule ${name}`;
  return breachOf(policy, { name, facts });
}

function missingRun({ gate }: Policy, runs: TrailRun[], paths: string[]): string | undefined {
  const [step] = runs.some(({ job }) => !job) ? [] : neededSteps(gate, paths);
  const job = jobsSeeing(gate, paths).find(({ name }) => runs.every((run) => run.job !== name));
  const missing = step ? `step ${step.name}` : job && `job ${job.name}`;
  return missing && `the ${missing} had to run, and no green run or waiver covers it`;
}

/** A landing that no rule approved, and that names a run of all that the gate has, is in order whatever it changed. */
export function needsPaths({ policies, byRule, waived }: Grounds, runs: TrailRun[]): boolean {
  const ran = new Set(runs.map(({ job }) => job));
  const ranAll = ({ gate: { steps, jobs = [] } }: Policy): boolean =>
    (steps.length === 0 || ran.has(undefined)) && jobs.every(({ name }) => ran.has(name));
  return !!byRule || !(waived || policies.some(ranAll));
}

/** On the paths that git says a landing changed: the rule that does not cover it, or the gate run that it lacks. */
export function faultInLanding(grounds: Grounds, runs: TrailRun[], paths: string[]): string | undefined {
  const { policies, byRule, waived } = grounds;
  const approval = byRule && { ...byRule, facts: { ...byRule.facts, paths } };
  const faults = policies.map(
    (policy) => (approval && breachOf(policy, approval)) ?? (waived ? undefined : missingRun(policy, runs, paths)),
  );
  return faults.includes(undefined) ? undefined : faults[0];
}
