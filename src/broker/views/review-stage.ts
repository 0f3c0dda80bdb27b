import { HUMAN } from '../../protocol/ids.js';
import { whoIsWanted } from '../../protocol/missing-review.js';
import { ableReviewers, awaitedReviewers } from '../reviews/review-requests.js';
import { type AppliedRule, countsFor, isAskedBy, isOwnWork, voicesFor } from '../reviews/review-rules.js';
import type { ReviewStatus } from '../reviews/verdicts.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import type { Candidate } from '../tasks/candidates.js';
import { authorsOf, type Task } from '../tasks/tasks.js';
import { at, atAssignee, because, type Stage } from './stage.js';

/** Those who may not judge the task. */
export function barred(broker: Broker, task: Task): string[] {
  const [authors, project] = [authorsOf(broker, task), projectNamed(broker, task.project)];
  return [...broker.business.instances.values()]
    .filter((one) => isOwnWork(one, authors, project))
    .map(({ name }) => name);
}

/** For a rule with `only` that too few can meet: it waits for an administrator to change that. */
function deadlockStage({ business }: Broker, rule: AppliedRule): Stage {
  const instances = [...business.instances.values()];
  const excused = instances.filter(({ admin }) => !admin).map(({ name }) => name);
  const isNobody = !instances.some((instance) => isAskedBy(rule, instance));
  const why = isNobody
    ? 'That maps to nobody here.'
    : 'Too few of them can give it: each needs a token, the project and review.verdict, and may not be an author.';
  const mend = rule.source
    ? 'In business.json, add an instance for each @name and a group for each @org/team, or switch codeOwners off.'
    : 'In business.json, add to the group or change the rule.';
  return because(`It needs approval from ${whoIsWanted(rule)}. ${why}`, { ...at('review', [HUMAN], mend), excused });
}

export function reviewStage(broker: Broker, task: Task, { id }: Candidate, status: ReviewStatus): Stage {
  const { approvals, objections, unmet } = status;
  const objection = objections.find(({ candidate }) => candidate === id);
  if (objection) {
    const step = `Make the changes that ${objection.instance} asked for (landgate task show ${task.id}), then: landgate submit`;
    return atAssignee(broker, task, 'changes', step);
  }
  const awaited = awaitedReviewers(broker, task);
  const uncovered = unmet
    .filter(({ rule, lacking }) => awaited.filter((one) => countsFor(rule, one)).length < lacking)
    .map(({ rule }) => rule);
  const deadlocked = uncovered.find(
    (rule) => rule.only && voicesFor(rule, ableReviewers(broker, task, rule)) < rule.count,
  );
  const stuck = deadlocked && deadlockStage(broker, deadlocked);
  if (stuck && awaited.length === 0) return stuck;

  const stranded = objections.find(({ instance }) => !awaited.some(({ name }) => name === instance));
  const waitingOn = [
    ...awaited.map(({ name }) => name),
    ...uncovered.flatMap((rule) => (rule.only ? ableReviewers(broker, task, rule).map(({ name }) => name) : rule.from)),
    ...(stranded || uncovered.some(({ only }) => !only) ? [HUMAN] : []),
  ].filter((name) => name === HUMAN || !broker.business.instances.get(name)?.left);
  const step = `Read it with landgate review diff ${id}, then: landgate review approve ${id} (or: landgate review changes ${id} --reason TEXT)`;
  const personStep = stranded
    ? `${stranded.instance} cannot lift its request for changes. If it is met: landgate review dismiss ${task.id} ${stranded.instance} --reason TEXT`
    : `landgate approve ${task.id}`;
  // A person who has approved can still dismiss.
  const done = approvals
    .map(({ instance }) => instance)
    .filter((name) => !stranded || !broker.business.instances.get(name)?.person);
  const stage = at('review', [...new Set(waitingOn)], step, personStep);
  return because(stuck?.reason, { ...stage, excused: [...done, ...barred(broker, task)] });
}
