import { type CandidateId, type DecisionId, type TaskId, taskOf } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { decisionEvent, updateDecision } from './change-decision.js';
import type { Decision } from './decisions.js';
import { decisionsOn } from './live-decisions.js';

export function refuserOf({ revokedBy, resolvedBy }: Decision): string {
  return String(revokedBy ?? resolvedBy);
}

/** The refused or revoked merge decisions of the task, in any round, that nobody has overridden. Oldest first. */
function noesTo(broker: Broker, task: TaskId): Decision[] {
  return decisionsOn(broker, task).filter(
    ({ candidate, state, overriddenBy }) => candidate && ['refused', 'revoked'].includes(state) && !overriddenBy,
  );
}

/** The latest "no" that stands against this very round: someone else's if there is one, since that is what stops the viewer. */
export function standingRefusal(broker: Broker, candidate: CandidateId, viewer: string): Decision | undefined {
  const noes = noesTo(broker, taskOf(candidate)).filter((no) => no.candidate === candidate);
  return noes.findLast((no) => refuserOf(no) !== viewer) ?? noes.at(-1);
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

interface Overriding {
  candidate: CandidateId;
  /** The refusal that the approver has seen, and means to override. */
  override?: DecisionId;
  reason?: string;
  /** Whether it answers a merge that was raised again. Otherwise the approval is what would have it raised. */
  raisedAgain: boolean;
}

/**
 * Comes before each approval of a merge, in its transaction. To go against others' "no" to the same round, the approver
 * must name the latest, unless all are agents' whose question has been asked again. Returns those of others.
 */
export function overrideRefusal(broker: Broker, approver: Instance, approval: Overriding): Decision[] {
  const { candidate, override, reason, raisedAgain } = approval;
  const noes = noesTo(broker, taskOf(candidate)).filter((no) => raisedAgain || no.candidate === candidate);
  const others = noes.filter((no) => refuserOf(no) !== approver.name);
  const standing = others.filter((no) => no.candidate === candidate);
  const mustBeNamed = !raisedAgain || standing.some((no) => broker.business.instances.get(refuserOf(no))?.person);
  const latest = standing.at(-1);
  if (latest && mustBeNamed && override !== latest.id) throw refusalStands(latest);
  if (latest && override && !reason?.trim())
    throw new Refusal('invalid-request', 'reason: overriding a refusal needs one.');

  for (const no of noes) updateDecision(broker, no, { overriddenBy: approver.name });
  for (const no of others)
    decisionEvent(broker, 'decision.overridden', approver.name, no, { by: refuserOf(no), reason });
  return others;
}
