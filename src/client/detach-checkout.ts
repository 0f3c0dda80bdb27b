import { connect } from '../protocol/client.js';
import { Refusal } from '../protocol/refusal.js';
import { readAttachKey, removeAttachKey } from './attach-key.js';
import {
  attachedIdentity,
  type CheckoutIdentity,
  hasAttachedWorktree,
  isMainCheckout,
  mainCheckoutOf,
  removeAttachedIdentity,
} from './checkout-identity.js';
import { removeSettings } from './client-settings.js';
import { disconnectRemote, withSharedFiles } from './connect-checkout.js';
import { removeExcludes } from './git-excludes.js';
import { readHomeLink } from './home-link.js';
import { LINKED_REMOTE, unlinkRepository } from './link-repository.js';
import { removeUnrecordedServers } from './released-settings.js';
import { readRecord } from './settings-record.js';
import { WorkTree } from './work-tree.js';

interface Detached {
  path: string;
  /** False if Landgate had left nothing there. */
  detached: boolean;
  /** The agent that the checkout was; null for a person's own. */
  instance: string | null;
  /** The token or attach key that was ended. */
  ended: string | null;
  warnings: string[];
}

type Ending = Pick<Detached, 'ended' | 'warnings'>;

/** The checkout is put back whatever the service says: it may be down for good. */
async function endToken(held: CheckoutIdentity | undefined, checkout: string): Promise<Ending> {
  if (!held) return { ended: null, warnings: [] };
  const stays = `See it with \`landgate token list ${held.instance}\`, and end it with \`landgate token revoke\`.`;
  try {
    const { ended } = await connect(held)('detach_checkout', { checkout });
    return {
      ended,
      warnings: ended ? [] : [`The token was made for another folder or use, and still works. ${stays}`],
    };
  } catch (error) {
    if (error instanceof Refusal && error.code === 'invalid-token') return { ended: null, warnings: [] };
    return { ended: null, warnings: [`The token was not ended: ${(error as Error).message} ${stays}`] };
  }
}

/** Removes what the worktrees share, once none needs it. */
async function tidyRepository(tree: WorkTree): Promise<string[]> {
  const { checkout } = tree;
  if (hasAttachedWorktree(checkout)) return [];
  const main = mainCheckoutOf(checkout);
  const warnings = main && readRecord(main)?.forOthers ? await removeSettings(new WorkTree(main)) : [];
  if (!main || !readRecord(main)) removeExcludes(checkout);
  if (!readHomeLink(checkout)) await disconnectRemote(tree, LINKED_REMOTE);
  return warnings;
}

async function detach(tree: WorkTree): Promise<Detached> {
  const { checkout } = tree;
  const path = checkout.root;
  const agent = attachedIdentity(checkout);
  const persons = !agent && isMainCheckout(checkout);
  const key = persons ? readAttachKey(checkout) : undefined;
  const recorded = readRecord(checkout) !== undefined;
  if (agent && !recorded) await removeUnrecordedServers(tree);
  const { ended, warnings } = await endToken(agent ?? key, path);
  warnings.push(...(await removeSettings(tree)));
  removeAttachedIdentity(checkout);
  if (persons) removeAttachKey(checkout);
  const unlinked = persons && (await unlinkRepository(tree));
  warnings.push(...(await tidyRepository(tree)));
  const detached = Boolean(agent ?? key) || recorded || unlinked;
  return { path, detached, instance: agent?.instance ?? null, ended, warnings };
}

/** Undoes `attach`, or in a person's own checkout `up`. Branches, commits and the instance's tasks stay. */
export function detachCheckout(folder: string): Promise<Detached> {
  const tree = WorkTree.around(folder);
  return withSharedFiles(tree, () => detach(tree));
}
