import { ACTIONS, type Action, isAmong, MERGE, WRITER_ACTIONS } from '../protocol/actions.js';
import type { Operation } from '../protocol/operations/operation.js';
import type { Output } from '../protocol/operations/operations.js';

export type Grants = Pick<Output<'whoami'>, 'role' | 'withinRole' | 'crossRole'>;

export function isGranted({ withinRole, crossRole }: Grants, action: Action): boolean {
  return withinRole.includes(action) || crossRole.includes(action);
}

/** Whether an approved decision would let the caller do a gated action. */
function canRaise({ role }: Grants, action: Action): boolean {
  return action !== MERGE && (role === 'pm' || !isAmong(WRITER_ACTIONS, action));
}

function authorityNote(name: string, operation: Operation, action: Action, grants: Grants): string | undefined {
  const raise = `raise_decision for ${action}, with ${ACTIONS[action].target} as target, and pass the approved decision`;
  if (grants.withinRole.includes(action)) return '';
  if (grants.crossRole.includes(action)) return `You need an arbiter's permission: ${raise}.`;
  if (name === 'task_close' && isGranted(grants, 'review.request')) return 'You can only withdraw a task of your own.';
  if (name === 'send_message') return `You can answer with replyTo. For any other message, ${raise}.`;
  if (canRaise(grants, action) && 'decision' in operation.input.shape) return `This is outside your grants: ${raise}.`;
  return undefined;
}

/**
 * An operation's description for one caller, or undefined where no call of theirs could succeed. It never depends on the
 * decisions that they hold, because clients read the list of tools once, before the agent raises anything.
 */
export function offer(name: string, operation: Operation, grants: Grants): string | undefined {
  const { access, description } = operation;
  // Only `detach` can take the token out of the checkout once it is revoked.
  if (access === 'people' || name === 'detach_checkout') return undefined;
  if (access === 'read' || access === 'party') return description;
  const note = authorityNote(name, operation, access, grants);
  return note === undefined ? undefined : `${description} ${note}`.trim();
}
