import type { Broker } from './broker.js';

declare const proof: unique symbol;

/**
 * Proof that the project's repository lock is held and that no intent was left open. Only `withLock` makes one.
 * Whatever could change the answer of `checkLand` asks for it, and so waits while a branch is moving.
 */
export interface Held {
  readonly broker: Broker;
  readonly project: string;
  readonly [proof]: true;
}
