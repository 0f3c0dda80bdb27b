import type { Input, Output } from '../../protocol/operations/operations.js';
import type { DecisionView } from '../../protocol/views.js';
import { seenBy } from '../authority/belongings.js';
import type { Decision } from '../decisions/decisions.js';
import { ROUTE_REASONS } from '../decisions/route-raise.js';
import { flagFieldsOf } from '../flags/flag-view.js';
import { gateRunById } from '../gates/gate-history.js';
import { reviewStatus } from '../reviews/verdicts.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { pageOf, seqOf } from '../store/paging.js';
import { candidateById } from '../tasks/candidates.js';
import { taskById } from '../tasks/tasks.js';
import { gateRunView } from './gate-run-view.js';
import { cautionOn } from './task-hindrances.js';
import { verdictView } from './verdict-view.js';

function evidenceFor(
  broker: Broker,
  { candidate, state }: Decision,
): Pick<DecisionView, 'verdicts' | 'gate' | 'caution'> {
  const round = candidate && candidateById(broker, candidate);
  const task = round && taskById(broker, round.task);
  if (!round || !task || !broker.business.projects.has(task.project))
    return { verdicts: [], gate: null, caution: null };
  const { approvals, objections } = reviewStatus(broker, task, round.id);
  const run = round.gateRun && gateRunById(broker, round.gateRun);
  return {
    verdicts: [...approvals, ...objections].map(verdictView),
    gate: run && gateRunView(run),
    caution: (state === 'open' && cautionOn(broker, round)) || null,
  };
}

export function decisionView(broker: Broker, decision: Decision): DecisionView {
  const { id, state, action, target, question, recommendation, approvalChoice, domain, raisedBy, route, routeRule } =
    decision;
  const { project, choice, resolvedBy, revokedBy, reason, waiveGate, candidate, raisedAt, resolvedAt } = decision;
  return {
    ...flagFieldsOf(broker, candidate),
    id,
    state,
    action,
    target,
    question,
    recommendation,
    approvalChoice,
    domain,
    raisedBy,
    route,
    routeRule,
    project,
    choice,
    resolvedBy,
    revokedBy,
    reason,
    waiveGate,
    candidate,
    raisedAt,
    resolvedAt,
    options: decision.options.map((option) => ({ ...option, authorizes: option.key === approvalChoice })),
    authorization: { action, target, approvalChoice },
    raised_by_role: decision.raisedByRole,
    routeReason: ROUTE_REASONS[routeRule],
    commit: decision.commit,
    spec_path: decision.specPath,
    spec_commit: decision.specCommit,
    ...evidenceFor(broker, decision),
  };
}

export function listDecisions(
  broker: Broker,
  viewer: Instance,
  input: Input<'list_decisions'>,
): Output<'list_decisions'> {
  const live = input.all ? '' : "AND state IN ('open', 'approved')";
  const sql = `SELECT * FROM decisions WHERE seq < ? ${live} AND ${seenBy('?', 'decisions.id')} ORDER BY seq DESC LIMIT ?`;
  const found = broker.all<Decision>(sql, seqOf(input.cursor) ?? Number.MAX_SAFE_INTEGER, viewer.name, input.limit + 1);
  const { rows, cursor } = pageOf(found, input.limit);
  return { decisions: rows.map((decision) => decisionView(broker, decision)), cursor };
}
