import { type CandidateId, SERVICE } from '../../protocol/ids.js';
import { maySee } from '../authority/sight.js';
import { isInUse } from '../authority/tokens.js';
import { actsAtForge } from '../forge/accounts.js';
import { pullLinkOf } from '../forge/pull-requests.js';
import { notify } from '../messages/messages.js';
import { mayMessage } from '../messages/messaging-lists.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import type { Candidate } from '../tasks/candidates.js';
import { taskEvent } from '../tasks/change-task.js';
import { authorsOf, type Task } from '../tasks/tasks.js';
import { type AppliedRule, countsFor, isAskedBy, isOwnWork } from './review-rules.js';
import type { ReviewStatus } from './verdicts.js';

const UNANSWERED = `NOT EXISTS (SELECT 1 FROM verdicts WHERE verdicts.task = tasks.id
  AND verdicts.candidate = asked.candidate AND verdicts.instance = asked.instance AND NOT lapsed)`;
const OPEN_REQUESTS = `tasks CROSS JOIN review_requests AS asked ON asked.candidate = tasks.candidate
  WHERE state = 'open' AND ${UNANSWERED}`;

function canAnswer(broker: Broker, instance: Instance, { id }: Task): boolean {
  return isInUse(broker, instance) || (actsAtForge(broker, instance) && !!pullLinkOf(broker, id));
}

export function askedReviewers(broker: Broker, candidate: CandidateId): string[] {
  return broker.column('SELECT instance FROM review_requests WHERE candidate = ?', candidate);
}

/** Those who were asked to review the task's latest round, can, and have not answered. */
export function awaitedReviewers(broker: Broker, task: Task): Instance[] {
  const authors = authorsOf(broker, task);
  const project = projectNamed(broker, task.project);
  return broker
    .column<string>(`SELECT instance FROM ${OPEN_REQUESTS} AND tasks.id = ?`, task.id)
    .flatMap((name) => broker.business.instances.get(name) ?? [])
    .filter(
      (instance) =>
        maySee(instance, task.project) && canAnswer(broker, instance, task) && !isOwnWork(instance, authors, project),
    );
}

export function askReviewers(broker: Broker, task: Task, { id, submittedBy }: Candidate, reviewers: string[]): void {
  const asked = reviewers.filter((name) => broker.run('INSERT OR IGNORE INTO review_requests VALUES (?, ?)', id, name));
  if (asked.length === 0) return;
  const body = `${submittedBy} asks for a review of ${id}: ${task.title}\nRead it with read_diff, and answer with give_verdict.`;
  notify(broker, asked, 'REVIEW-REQUEST', body, { task: task.id, candidate: id });
  taskEvent(broker, 'review.requested', SERVICE, task, { candidate: id, reviewers: asked });
}

function leastBusyFirst(broker: Broker, instances: Instance[]): Instance[] {
  if (instances.length < 2) return instances;
  const awaited = broker.column<string>(`SELECT instance FROM ${OPEN_REQUESTS}`);
  const load = ({ name }: Instance): number => awaited.filter((other) => other === name).length;
  return instances.toSorted((a, b) => load(a) - load(b));
}

/** Those whose approval of the task would count for the rule, and who can give one. */
export function ableReviewers(broker: Broker, task: Task, rule: AppliedRule): Instance[] {
  const [authors, project] = [authorsOf(broker, task), projectNamed(broker, task.project)];
  return [...broker.business.instances.values()].filter(
    (instance) =>
      countsFor(rule, instance) &&
      maySee(instance, task.project) &&
      instance.withinRole.includes('review.verdict') &&
      !isOwnWork(instance, authors, project) &&
      canAnswer(broker, instance, task),
  );
}

/** Asks as many further reviewers as the unmet rules need, and everyone whose objection stands and who can lift it. */
export function fillReviewRequests(broker: Broker, task: Task, candidate: Candidate, status: ReviewStatus): void {
  const { instances, arbiters } = broker.business;
  const [authors, project] = [authorsOf(broker, task), projectNamed(broker, task.project)];
  const objectors = status.objections
    .filter((given) => given.candidate !== candidate.id)
    .flatMap(({ instance }) => instances.get(instance) ?? [])
    .filter((objector) => !isOwnWork(objector, authors, project))
    .map(({ name }) => name);
  askReviewers(broker, task, candidate, objectors);

  const requester = instances.get(candidate.submittedBy);
  for (const { rule, lacking } of status.unmet) {
    const answered = [...status.approvals, ...status.objections].map(({ instance }) => instance);
    const passed = [...authors, ...askedReviewers(broker, candidate.id), ...answered];
    const eligible = ableReviewers(broker, task, rule).filter(
      (instance) =>
        isAskedBy(rule, instance) &&
        !passed.includes(instance.name) &&
        (!requester || mayMessage(instance, requester, arbiters)),
    );
    const objecting = status.objections
      .filter((given) => given.candidate === candidate.id)
      .flatMap(({ instance }) => instances.get(instance) ?? []);
    const expected = [...awaitedReviewers(broker, task), ...objecting].filter((instance) => countsFor(rule, instance));
    const needed = Math.max(0, lacking - expected.length);
    // Nobody else can stand in for a rule with `only`, and one person may be away, so all of its people are asked.
    const chosen = leastBusyFirst(broker, eligible).filter(
      ({ person }, index) => index < needed || (rule.only && person),
    );
    askReviewers(
      broker,
      task,
      candidate,
      chosen.map(({ name }) => name),
    );
  }
}
