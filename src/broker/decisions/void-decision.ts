import type { RefusalCode } from '../../protocol/refusal-codes.js';
import { notify } from '../messages/messages.js';
import type { Broker } from '../store/broker.js';
import { recordVoid } from './change-decision.js';
import type { Decision } from './decisions.js';

export function tellRaiser(broker: Broker, { id, raisedBy, task, candidate }: Decision, body: string): void {
  const about = { decision: id, task: task ?? undefined, candidate: candidate ?? undefined };
  notify(broker, [raisedBy], 'DECISION', body, about);
}

export function voidDecision(broker: Broker, decision: Decision, code: RefusalCode, reason: string): void {
  broker.atomically(() => {
    recordVoid(broker, decision, code, reason);
    tellRaiser(broker, decision, `${decision.id} is void: ${reason}`);
  });
}
