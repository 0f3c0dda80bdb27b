import type { BusinessFile } from '../settings/business.js';
import type { Broker } from '../store/broker.js';

declare const proof: unique symbol;

/**
 * Proof that the project's repository lock is held and that no intent was left open. Only `withLock` makes one.
 * Whatever could change the answer of `checkLand` asks for it, and so waits while a branch is moving.
 */
export interface Lock {
  readonly broker: Broker;
  readonly project: string;
  /** The business file that was in force when the lock was taken. An edit does not wait for the lock. */
  readonly settings: BusinessFile;
  readonly [proof]: true;
}
