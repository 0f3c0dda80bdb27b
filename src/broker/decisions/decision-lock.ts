import type { Lock } from '../landing/lock.js';
import type { Broker } from '../store/broker.js';
import type { Decision } from './decisions.js';

declare const proof: unique symbol;

/** Proof that a decision is no merge decision, and so has no bearing on `checkLand`. */
interface NoLockNeeded {
  readonly broker: Broker;
  readonly [proof]: true;
}

/** What a change to a decision asks for: for a merge decision, the lock of its project. */
export type DecisionLock = Lock | NoLockNeeded;

export function noLockNeeded(broker: Broker, { id, candidate }: Decision): DecisionLock {
  if (candidate) throw new Error(`${id} is a merge decision, which changes only under the lock.`);
  return { broker } as NoLockNeeded;
}
