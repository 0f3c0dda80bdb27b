import { MERGE } from '../../protocol/actions.js';
import { type GateRunId, type MessageId, SERVICE, type TaskId, taskOf } from '../../protocol/ids.js';
import { maySeeId } from '../authority/belongings.js';
import { isInUse } from '../authority/tokens.js';
import { isLive, latestMergeDecision } from '../decisions/live-decisions.js';
import { tipIsMendedFor } from '../gates/mended-tip.js';
import { branchOf } from '../landing/branches.js';
import { landingOf } from '../landing/landings.js';
import { deliver } from '../messages/messages.js';
import { fillReviewRequests } from '../reviews/review-requests.js';
import { reviewStatus } from '../reviews/verdicts.js';
import type { Broker } from '../store/broker.js';
import { type Candidate, candidateById, updateCandidate } from './candidates.js';
import { openTasks } from './open-tasks.js';
import { type Task, taskById } from './tasks.js';

/** Who would take the candidate to its landing: whoever has begun to, else the least busy merge-gate in use. */
export function landerFor(broker: Broker, candidate: Candidate): string | undefined {
  const decision = latestMergeDecision(broker, candidate.task, candidate.id);
  if (decision && isLive(decision)) return decision.raisedBy;
  const landers = [...broker.business.instances.values()]
    .filter((instance) => !instance.person && instance.crossRole.includes(MERGE) && isInUse(broker, instance))
    .filter((instance) => maySeeId(broker, instance, candidate.task))
    .map(({ name }) => name);
  if (landers.length < 2) return landers[0];
  if (candidate.askedLander && landers.includes(candidate.askedLander)) return candidate.askedLander;
  const sql = "SELECT askedLander FROM tasks JOIN candidates ON candidates.id = tasks.candidate WHERE state = 'open'";
  const asked = broker.column<string | null>(sql);
  const load = (name: string): number => asked.filter((other) => other === name).length;
  return landers.toSorted((a, b) => load(a) - load(b))[0];
}

export function askLander(
  broker: Broker,
  candidate: Candidate,
  lander: string,
  why: string,
  retry: boolean,
): MessageId {
  const { id, task } = candidate;
  const decision = latestMergeDecision(broker, task, id);
  const held = decision?.state === 'approved' ? decision.id : undefined;
  const step = held ? `Land ${task} with ${held}.` : `Raise ${MERGE} on ${task}, and land it once that is approved.`;
  updateCandidate(broker, id, { askedLander: lander, retryAsked: retry ? 1 : candidate.retryAsked });
  broker.changes.announce([task]);
  const about = { task, candidate: id, decision: held, retry: retry || undefined };
  return deliver(broker, { sender: SERVICE, recipient: lander, class: 'REQUEST', body: `${why} ${step}`, about });
}

/** Whether the last landing was stopped by something outside the change, which has since gone. */
function obstacleIsGone(broker: Broker, task: Task, { refusal, stackedOn }: Candidate): boolean {
  const { drifted } = branchOf(broker, task.project, task.into);
  switch (refusal?.code) {
    case 'review-changes':
    case 'review-missing':
      return true;
    case 'task-held':
      return !task.held;
    case 'branch-drifted':
      return !drifted;
    case 'base-not-landed':
      return stackedOn !== null && taskById(broker, taskOf(stackedOn)).state !== 'open' && !refusal.baseReplaced;
    default:
      return refusal?.tipRed === true && tipIsMendedFor(broker, refusal.gateRun as GateRunId);
  }
}

/** Why the lander should hear of a candidate that has met its review rules, if it should, and whether that is a retry. */
function dueRequest(
  broker: Broker,
  task: Task,
  candidate: Candidate,
  lander: string,
): { why: string; retry: boolean } | undefined {
  const { id, refusal, askedLander } = candidate;
  const retry = !!candidate.retryAsked;
  const decision = latestMergeDecision(broker, task.id, id);
  if (decision?.state === 'open') return undefined;
  if (decision?.state !== 'approved') {
    const mayRaise = !decision || decision.state === 'void' || retry;
    const why = `${id} has met its review rules: ${task.title}\n`;
    return mayRaise && askedLander !== lander ? { why, retry } : undefined;
  }
  if (!retry && obstacleIsGone(broker, task, candidate)) {
    return { why: `What stopped ${id} (${refusal?.code}) is gone.`, retry: true };
  }
  // A lander that saw a hold or an objection has not tried, so no refusal is left to show that it is waiting.
  const untried = !askedLander && (retry || !refusal) && !landingOf(broker, decision.id);
  return untried ? { why: `${id} is ready to land.`, retry } : undefined;
}

/** Asks whoever must act next, once. It is safe to call after any change. */
export function advanceTask(broker: Broker, id: TaskId): void {
  const task = taskById(broker, id);
  if (task.state !== 'open' || !task.candidate) return;
  const candidate = candidateById(broker, task.candidate);
  const status = reviewStatus(broker, task, candidate.id);
  if (!status.met) {
    fillReviewRequests(broker, task, candidate, status);
    if (candidate.askedLander) updateCandidate(broker, candidate.id, { askedLander: null });
    return;
  }
  const lander = !task.held && landerFor(broker, candidate);
  const due = lander && dueRequest(broker, task, candidate, lander);
  if (due) askLander(broker, candidate, lander, due.why, due.retry);
}

export function advanceOpenTasks(broker: Broker): void {
  broker.atomically(() => {
    for (const { id } of openTasks(broker)) advanceTask(broker, id);
  });
}

/** For after a branch has moved or mended, or a task has closed: only a task whose landing was refused can be waiting for that. */
export function advanceRefusedTasks(broker: Broker, project: string): void {
  const sql = `SELECT tasks.id FROM tasks JOIN candidates ON candidates.id = tasks.candidate
    WHERE state = 'open' AND project = ? AND refusal IS NOT NULL AND NOT retryAsked
      AND (refusal ->> 'code' NOT IN ('merge-conflict', 'gate-failed', 'gate-timeout') OR refusal ->> 'tipRed')`;
  if (!broker.business.projects.has(project)) return;
  for (const id of broker.column<TaskId>(sql, project)) advanceTask(broker, id);
}
