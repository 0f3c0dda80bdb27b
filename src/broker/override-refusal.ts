import { type CandidateId, type DecisionId, type TaskId, taskOf } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import type { Broker } from './broker.js';
import type { Instance } from './business.js';
import { type Decision, decisionEvent, decisionsOn, updateDecision } from './decisions.js';
import { notify } from './messages.js';

export function refuserOf({ revokedBy, resolvedBy }: Decision): string {
  return String(revokedBy ?? resolvedBy);
}

/** The last answer to a merge of the task, in any round, if that was a "no" which nobody has overridden. */
function lastNo(broker: Broker, task: TaskId): Decision | undefined {
  const last = decisionsOn(broker, task).findLast(({ candidate, resolvedBy, revokedBy }) => {
    return candidate && (resolvedBy ?? revokedBy);
  });
  return last && ['refused', 'revoked'].includes(last.state) && !last.overriddenBy ? last : undefined;
}

/** The refused or revoked merge decision that still stands against this very round. */
export function standingRefusal(broker: Broker, candidate: CandidateId): Decision | undefined {
  const no = lastNo(broker, taskOf(candidate));
  return no?.candidate === candidate ? no : undefined;
}

function refusalStands(no: Decision): Refusal {
  const { id, state, target, candidate, reason } = no;
  return new Refusal(
    'decision-resolved',
    `${refuserOf(no)} ${state} ${id} for ${candidate}${reason ? `: ${reason}` : '.'}`,
    {
      next: `To land it all the same: landgate approve ${target} --override ${id} --reason TEXT`,
      state,
      decision: id,
      refusedBy: refuserOf(no),
    },
  );
}

export interface Overriding {
  candidate: CandidateId;
  /** The refusal that the approver has seen, and means to override. */
  override?: DecisionId;
  reason?: string;
  /** Whether it answers a merge that was raised again. Otherwise the approval is what would have it raised. */
  raisedAgain: boolean;
}

/**
 * Comes before each approval of a merge, in its transaction. To go against a "no" to the same round, the approver must
 * name it, unless it is their own, or an agent's whose question has been asked again. The refuser is always told.
 */
export function overrideRefusal(broker: Broker, approver: Instance, approval: Overriding): void {
  const { candidate, override, reason, raisedAgain } = approval;
  const no = lastNo(broker, taskOf(candidate));
  if (!no) return;
  const refuser = refuserOf(no);
  if (refuser === approver.name) return void updateDecision(broker, no, { overriddenBy: refuser });
  const mustBeNamed = no.candidate === candidate && (!raisedAgain || broker.business.instances.get(refuser)?.person);
  if (mustBeNamed && override !== no.id) throw refusalStands(no);
  if (override && !reason?.trim()) throw new Refusal('invalid-request', 'reason: overriding a refusal needs one.');
  if (no.candidate !== candidate && !raisedAgain) return;

  updateDecision(broker, no, { overriddenBy: approver.name });
  decisionEvent(broker, 'overridden', approver.name, no, { by: refuser, reason });
  const news = `${approver.name} approved ${candidate}, though you ${no.state} ${no.id}${reason ? `: ${reason}` : '.'}`;
  notify(broker, [refuser], 'RESULT', news, { task: taskOf(candidate), candidate, decision: no.id });
}
