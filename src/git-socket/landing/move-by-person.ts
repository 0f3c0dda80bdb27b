import { type CarriedOut, type PersonIntent, storePersonIntent } from '../../broker/landing/intents.js';
import type { Lock } from '../../broker/landing/lock.js';
import { closeIntent } from '../../broker/landing/open-intent.js';
import { GitFailure } from '../../git/git-failure.js';
import { readRef } from '../../git/refs.js';
import { branchRef } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { BareRepository } from '../repository/bare-repository.js';
import { diskFull } from '../repository/disk-full.js';

/** A person's move of a protected branch goes through an intent, as a landing does. */
export async function moveByPerson(repository: BareRepository, lock: Lock, move: PersonIntent): Promise<CarriedOut> {
  const intent = storePersonIntent(lock, move);
  try {
    if (intent.from !== intent.to) await repository.moveBranch(lock, intent);
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    if ((await readRef(repository.gitDir, branchRef(intent.branch))) !== intent.to) {
      closeIntent(lock);
      if (error.timedOut) throw error;
      throw (
        diskFull(error) ??
        new Refusal('ref-update-failed', `Git could not move ${intent.branch}: ${error.stderr}`, {
          next: 'Mend the cause and try again.',
        })
      );
    }
  }
  return intent as CarriedOut;
}
