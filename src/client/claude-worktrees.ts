import { join, sep } from 'node:path';
import { readAttachKey } from './attach-key.js';
import { chooseCaller } from './caller.js';
import { attachedIdentity, type CheckoutIdentity, checkoutsAround, isMainCheckout } from './checkout-identity.js';

const CLAUDE_WORKTREES = join(sep, '.claude', 'worktrees', sep);

/** Makes a worktree that Claude Code created a coder of its own, once. Anywhere else it does nothing. */
export async function adoptClaudeWorktree(folder: string): Promise<CheckoutIdentity | undefined> {
  const [checkout] = checkoutsAround(folder);
  if (!checkout || isMainCheckout(checkout) || !checkout.root.includes(CLAUDE_WORKTREES)) return undefined;
  if (!attachedIdentity(checkout) && readAttachKey(checkout)) {
    const { attachCheckout } = await import('./attach-checkout.js');
    // The session has its settings already, from the checkout in which it was started.
    await attachCheckout(checkout.root, { caller: () => chooseCaller(attachedIdentity(checkout)), clients: [] });
  }
  return attachedIdentity(checkout);
}

/** What the agent is told. Only a session that starts in the worktree has MCP tools that act there. */
export function briefing({ instance, project }: CheckoutIdentity, event: string): string {
  return [
    `In this worktree you are the Landgate coder ${instance} of the project ${project}.`,
    "Hand in your work with `landgate submit -m 'MESSAGE'`, bring in what has landed with `landgate sync`,",
    'and see what waits on you with `landgate inbox`.',
    ...(event === 'SessionStart'
      ? []
      : ["Use those commands here: Landgate's MCP tools act for the session's first checkout."]),
  ].join(' ');
}
