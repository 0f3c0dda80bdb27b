import type { Held } from '../broker/held.js';
import { closeIntent, type Intent, openIntent } from '../broker/intents.js';
import { recordLand } from '../broker/record-land.js';
import { recordMove } from '../broker/record-move.js';
import { isAncestor, readRef } from '../git/refs.js';
import { branchRef } from '../protocol/ids.js';

async function wasCarriedOut(gitDir: string, { kind, branch, to }: Intent): Promise<boolean> {
  const found = await readRef(gitDir, branchRef(branch));
  if (found === to) return true;
  // Someone may have built on the landing by hand since. That is drift, on top of a landing that did happen.
  return kind === 'land' && found !== null && to !== null && isAncestor(gitDir, to, found);
}

/** Ends an intent that a kill or a failure left open, by reading the ref. Landings that did not happen stay queued. */
export async function settleIntent(held: Held, gitDir: string): Promise<void> {
  const intent = openIntent(held.broker, held.project);
  if (!intent) return;
  if (!(await wasCarriedOut(gitDir, intent))) closeIntent(held);
  else if (intent.kind === 'land') recordLand(held, intent);
  else recordMove(held, intent);
}
