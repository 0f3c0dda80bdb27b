import { DEADLINES } from '../../protocol/limits.js';
import type { Decision } from './decisions.js';

/** Time alone ends a wait that is too long, so whoever waits looks again this often. */
export const LOOK_AGAIN_MS = 60_000;

/** Whether a rule or a built-in arbiter has kept the decision from people for as long as it may. */
export function hasWaitedTooLong({ raisedAt }: Decision): boolean {
  return Date.now() - Date.parse(raisedAt) > DEADLINES.awaitingChecks * 1000;
}
