import { type GateRunId, type LandingId, SERVICE } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { RefusalCode } from '../../protocol/refusal-codes.js';
import { voidDecision } from '../decisions/void-decision.js';
import { quotedFailure } from '../messages/quoted.js';
import { notify } from '../messages/messages.js';
import { tellApprovers } from '../reviews/tell-approvers.js';
import type { Instance } from '../settings/business.js';
import { type Broker, now } from '../store/broker.js';
import { advanceTask } from '../tasks/advance-task.js';
import { updateCandidate } from '../tasks/candidates.js';
import { authorsOf, taskById } from '../tasks/tasks.js';
import { WorkRefusal } from './check-land.js';
import { hasEnded, type Landing, landingById, landingEvent, landingOf } from './landings.js';
import type { Lock } from './lock.js';

/** Refusals that show a fault in the change itself. */
const FAULTS: RefusalCode[] = ['gate-failed', 'gate-timeout', 'merge-conflict'];

/** Every outcome goes to the lander and to the authors. */
export function tellOutcome(broker: Broker, landing: Landing, body: string): void {
  const { id, task, candidate, decision, lander, refusal } = landing;
  const about = { task, candidate, decision, landing: id, code: refusal?.code };
  notify(broker, [lander, ...authorsOf(broker, taskById(broker, task))], 'RESULT', body, about);
}

/** Ends the landing, and leaves its decision as it is. A landing that has ended already stays as it ended. */
export function refuseLanding(lock: Lock, id: LandingId, refusal: Refusal, actor = SERVICE): Landing {
  const { broker } = lock;
  return broker.atomically(() => {
    const before = landingById(broker, id);
    if (hasEnded(before)) return before;
    noteWorkRefusal(lock, refusal);
    const { code, message, next, fields } = refusal;
    const endedSeq = landingEvent(broker, 'landing.refused', actor, before, {
      code,
      message,
      run: fields.gateRun as GateRunId | undefined,
    });
    const ending = { state: 'refused', refusal, gateRun: fields.gateRun, endedAt: now(), endedSeq };
    const landing = broker.update<Landing>('landings', id, ending);
    updateCandidate(broker, landing.candidate, { refusal: refusal.toJSON(), retryAsked: 0 });
    tellOutcome(
      broker,
      landing,
      `${landing.candidate} did not land: ${code}: ${message}${quotedFailure(fields.failureLines)}\n${next}`,
    );
    const log = landing.gateRun ? ` Its log is in ${landing.gateRun}.` : '';
    if (FAULTS.includes(code) && !fields.tipRed)
      tellApprovers(broker, landing.candidate, { code, message: message + log });
    if (broker.business.projects.has(landing.project)) advanceTask(broker, landing.task);
    return landing;
  });
}

export function cancelLanding(lock: Lock, caller: Instance, id: LandingId, reason: string | undefined): Landing {
  const { broker } = lock;
  const landing = landingById(broker, id);
  const parties = [landing.lander, ...authorsOf(broker, taskById(broker, landing.task))];
  if (!caller.person && !parties.includes(caller.name)) {
    throw new Refusal('not-owner', `Only its lander, an author or a person can cancel ${id}.`, {
      next: 'Ask one of them.',
    });
  }
  if (hasEnded(landing)) {
    throw new Refusal('invalid-request', `${id} has already ended: it is ${landing.state}.`, {
      next: 'Nothing is left to do.',
    });
  }
  const refusal = new Refusal('landing-cancelled', `${caller.name} cancelled ${id}${reason ? `: ${reason}` : '.'}`);
  return refuseLanding(lock, id, refusal, caller.name);
}

/** Keeps the refusal where the task shows it. A decision that can never become right is voided, so that a new one can be raised. */
export function noteWorkRefusal({ broker }: Lock, refusal: unknown): void {
  if (!(refusal instanceof WorkRefusal)) return;
  const { task, candidate, decision } = refusal.work;
  broker.atomically(() => {
    updateCandidate(broker, candidate.id, { refusal: refusal.toJSON(), retryAsked: 0 });
    if (['self-approval', 'person-required', 'decision-revoked'].includes(refusal.code)) {
      voidDecision(broker, decision, refusal.code, refusal.message);
      updateCandidate(broker, candidate.id, { askedLander: null });
    }
    // A queued landing tells its own end. Otherwise this is the one refusal that only an author can mend.
    if (refusal.fields.baseReplaced && !candidate.refusal?.baseReplaced && !landingOf(broker, decision.id)) {
      const about = { task: task.id, candidate: candidate.id, code: refusal.code };
      notify(broker, authorsOf(broker, task), 'RESULT', `${refusal.message}\n${refusal.next}`, about);
    }
    advanceTask(broker, task.id);
  });
}
