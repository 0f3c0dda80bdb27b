import type { EventBody, EventIn, OwnFields } from '../../protocol/events/events.js';
import { SERVICE } from '../../protocol/ids.js';
import type { RefusalCode } from '../../protocol/refusal-codes.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { taskById } from '../tasks/tasks.js';
import type { Decision } from './decisions.js';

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
