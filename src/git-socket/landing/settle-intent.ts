import type { CarriedOut, Intent } from '../../broker/landing/intents.js';
import type { Lock } from '../../broker/landing/lock.js';
import { closeIntent, openIntent } from '../../broker/landing/open-intent.js';
import { findCommit } from '../../git/find-commits.js';
import { isAncestor, isSymbolic, readRef } from '../../git/refs.js';
import { branchRef } from '../../protocol/ids.js';

async function wasCarriedOut(gitDir: string, { kind, branch, from, to }: Intent): Promise<boolean> {
  // The service writes only plain refs, so this one is drift wherever it leads.
  if (isSymbolic(gitDir, branchRef(branch))) return false;
  const found = await readRef(gitDir, branchRef(branch));
  if (kind !== 'land' || found === null || to === null || found === from) return found === to;
  if (!(await findCommit(gitDir, found)))
    throw new Error(
      `${branch} is at ${found}, which the repository lacks. Fetch that, or put ${branch} back at ${from}.`,
    );
  // Someone may have built on the landing by hand since. That is drift, on top of a landing that did happen.
  return !!(await findCommit(gitDir, to)) && isAncestor(gitDir, to, found);
}

/**
 * Settles an intent that a kill or a failure left open, by reading the ref. Returns it if the move happened, for the caller
 * to record. Otherwise it is closed, and its landings stay queued.
 */
export async function settleIntent(lock: Lock, gitDir: string): Promise<CarriedOut | undefined> {
  const intent = openIntent(lock.broker, lock.project);
  if (!intent) return undefined;
  if (await wasCarriedOut(gitDir, intent)) return intent as CarriedOut;
  closeIntent(lock);
  return undefined;
}
