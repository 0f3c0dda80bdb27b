import { passAndTell, resolveAndTell, revokeAndTell } from '../../broker/decisions/answer-decision.js';
import { type Decision, decisionById } from '../../broker/decisions/decisions.js';
import { type DecisionLock, noLockNeeded } from '../../broker/decisions/decision-lock.js';
import { raiseDecision, specsNeededBy } from '../../broker/decisions/raise-decision.js';
import { decisionView, listDecisions } from '../../broker/views/decision-view.js';
import { readSpec } from '../../git-socket/projects/read-spec.js';
import type { DecisionId } from '../../protocol/ids.js';
import type { decisionOperations } from '../../protocol/operations/decisions.js';
import type { DecisionView } from '../../protocol/views.js';
import { type Context, type Handlers, withTaskLock } from '../context.js';
import { waitUntil } from '../waiting.js';

/** A change to a merge decision could change the answer of `checkLand`, so it waits for the lock. */
async function change(context: Context, id: DecisionId, work: (lock: DecisionLock) => Decision): Promise<DecisionView> {
  const { broker } = context;
  const decision = decisionById(broker, id);
  const { candidate } = decision;
  return decisionView(
    broker,
    candidate ? await withTaskLock(context, candidate, work) : work(noLockNeeded(broker, decision)),
  );
}

export const decisionHandlers: Handlers<keyof typeof decisionOperations> = {
  raise_decision: async ({ socket, broker, caller }, input) => {
    const projects = specsNeededBy(input).filter((name) => broker.business.projects.has(name));
    const specs = await Promise.all(projects.map((name) => readSpec(socket.repository(name))));
    return decisionView(broker, raiseDecision(broker, caller(), input, specs));
  },
  resolve_decision: (context, input) =>
    change(context, input.decision, (lock) => resolveAndTell(lock, context.caller(), input)),
  pass_decision: (context, input) =>
    change(context, input.decision, (lock) => passAndTell(lock, context.caller(), input)),
  revoke_decision: (context, input) =>
    change(context, input.decision, (lock) => revokeAndTell(lock, context.caller(), input)),
  show_decision: async (context, input) => {
    const { broker } = context;
    await waitUntil(context, input, input.decision, () => decisionById(broker, input.decision).state !== 'open');
    return decisionView(broker, decisionById(broker, input.decision));
  },
  list_decisions: ({ broker, caller }, input) => listDecisions(broker, caller(), input),
};
