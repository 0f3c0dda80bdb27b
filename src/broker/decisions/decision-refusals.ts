import { MERGE } from '../../protocol/actions.js';
import { Refusal } from '../../protocol/refusal.js';
import type { AimedAction } from '../authority/classify.js';
import type { Decision } from './decisions.js';

export function raiseCommand({ action, target }: AimedAction): string {
  const word = /^[\w./:@-]+$/.test(target) ? target : `'${target.replaceAll("'", "'\\''")}'`;
  return `landgate decision raise ${action} ${word}${action === MERGE ? ' --domain technical' : ''}`;
}

export function decisionRequired(aimed: AimedAction, given: string | undefined, reason: string): Refusal {
  const message = given ? `There is no decision ${given}.` : `${reason} It needs an approved decision.`;
  return new Refusal('decision-required', message, { next: `Raise one: ${raiseCommand(aimed)}` });
}

/** Only its raiser uses a decision, and only for its action and target. */
export function mismatchOf(decision: Decision, user: string, aimed: AimedAction): Refusal | undefined {
  const { id, raisedBy, action, target } = decision;
  if (raisedBy === user && action === aimed.action && target === aimed.target) return undefined;
  return new Refusal('decision-mismatch', `${id} was raised by ${raisedBy} for ${action} on ${target}.`, {
    next: `Raise your own: ${raiseCommand(aimed)}`,
  });
}

/** Why an unspent decision does not authorize, if it does not. */
export function disapprovalOf(decision: Decision): Refusal | undefined {
  const { id, state, route, resolvedBy, revokedBy, choice, reason } = decision;
  const raiseAgain = { next: `Deal with the reason, then raise again: ${raiseCommand(decision)}` };
  const because = reason ? `: ${reason}` : '.';
  switch (state) {
    case 'approved':
      return undefined;
    case 'revoked':
      return new Refusal('decision-revoked', `${revokedBy} revoked ${id}${because}`, raiseAgain);
    case 'open':
      return new Refusal('decision-not-approved', `${id} still waits on ${route}.`, {
        next: `Wait for it: landgate decision show ${id} --wait`,
      });
    case 'refused':
      return new Refusal('decision-not-approved', `${resolvedBy} answered ${id} with ${choice}${because}`, raiseAgain);
    default:
      return new Refusal('decision-not-approved', `${id} is ${state}${because}`, raiseAgain);
  }
}

export function hasLapsed(decision: Decision): Refusal {
  return new Refusal('decision-revoked', `The approval of ${decision.id} has lapsed, because its giver was revoked.`, {
    next: `Raise again: ${raiseCommand(decision)}`,
  });
}
