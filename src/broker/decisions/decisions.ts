import type { Action } from '../../protocol/actions.js';
import type { CandidateId, CommitId, DecisionId, TaskId } from '../../protocol/ids.js';
import type { RefusalCode } from '../../protocol/refusal-codes.js';
import { notFound } from '../../protocol/refusal.js';
import type { DecisionView } from '../../protocol/views.js';
import type { Domain } from '../settings/business.js';
import type { Broker, Flag } from '../store/broker.js';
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
