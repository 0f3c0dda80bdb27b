import { type Action, MERGE } from '../../protocol/actions.js';
import type { EventBody, EventIn, OwnFields } from '../../protocol/events/events.js';
import { type CandidateId, type CommitId, type DecisionId, SERVICE, type TaskId } from '../../protocol/ids.js';
import { notFound } from '../../protocol/refusal.js';
import type { RefusalCode } from '../../protocol/refusal-codes.js';
import type { DecisionView } from '../../protocol/views.js';
import type { Domain } from '../settings/business.js';
import type { Broker, Flag } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { taskById } from '../tasks/tasks.js';
import type { RouteRule } from './route-raise.js';

export interface Decision {
  seq: number;
  id: DecisionId;
  state: DecisionView['state'];
  action: Action;
  target: string;
  question: string;
  options: { key: string; label: string }[];
  recommendation: string;
  approvalChoice: string;
  domain: Domain;
  raisedBy: string;
  raisedByRole: string;
  route: string;
  routeRule: RouteRule;
  /** With specPath and specCommit, the citation. */
  project: string | null;
  specPath: string | null;
  specCommit: string | null;
  confirms: CommitId | null;
  /** The task that the target names. */
  task: TaskId | null;
  /** Set for a merge decision, and for no other. */
  candidate: CandidateId | null;
  choice: string | null;
  resolvedBy: string | null;
  resolvedByPerson: Flag;
  revokedBy: string | null;
  reason: string | null;
  voidCode: RefusalCode | null;
  waiveGate: string | null;
  /** The commit that a tag is to be on. */
  commit: CommitId | null;
  /** Who has approved the task since this "no". */
  overriddenBy: string | null;
  /** Whoever approved it, or waived its gate, has been revoked since. */
  lapsed: Flag;
  /** The rule that is about to approve it, and whether its route has yet to be told of it. */
  awaitedBy: string | null;
  untold: Flag;
  raisedAt: string;
  resolvedAt: string | null;
}

export function findDecision(broker: Broker, id: string | undefined): Decision | undefined {
  return broker.one('SELECT * FROM decisions WHERE id = ?', id);
}

export function decisionById(broker: Broker, id: DecisionId): Decision {
  return findDecision(broker, id) ?? notFound('decision', id, 'List them with: landgate decision list');
}

export function isLive({ state }: Decision): boolean {
  return state === 'open' || state === 'approved';
}

export function decisionsOn(broker: Broker, task: TaskId): Decision[] {
  return broker.all('SELECT * FROM decisions WHERE task = ? ORDER BY seq', task);
}

export function latestMergeDecision(broker: Broker, task: TaskId, candidate: CandidateId | null): Decision | undefined {
  return decisionsOn(broker, task).findLast(
    (decision) => decision.action === MERGE && decision.candidate === candidate,
  );
}

export function holdsLanding(broker: Broker, instance: string): boolean {
  const sql = "SELECT 1 FROM decisions WHERE state = 'approved' AND raisedBy = ? AND action = ?";
  return !!broker.one(sql, instance, MERGE);
}

export function decisionEvent<Name extends EventIn<'decision'>>(
  broker: Broker,
  kind: Name,
  actor: string,
  of: Decision,
  body: OwnFields<Name, 'action' | 'target'>,
): void {
  const { id, action, target, task, candidate } = of;
  const place = task && { project: taskById(broker, task).project, task, candidate: candidate ?? undefined };
  appendEvent(broker, kind, actor, id, { action, target, ...place, ...body } as EventBody<Name>);
}

export function updateDecision(broker: Broker, { id }: Decision, fields: Partial<Decision>): Decision {
  return broker.update<Decision>('decisions', id, fields);
}

export function spendDecision(broker: Broker, decision: Decision): void {
  updateDecision(broker, decision, { state: 'consumed' });
  decisionEvent(broker, 'decision.consumed', decision.raisedBy, decision, {});
}

export function recordVoid(broker: Broker, decision: Decision, code: RefusalCode, reason: string): void {
  updateDecision(broker, decision, { state: 'void', voidCode: code, reason });
  decisionEvent(broker, 'decision.voided', SERVICE, decision, { code, reason });
}
