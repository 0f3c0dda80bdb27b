import { resolve } from 'node:path';
import type { LandIntent } from '../../broker/landing/intents.js';
import { refuseLanding } from '../../broker/landing/landings.js';
import type { Lock } from '../../broker/landing/lock.js';
import { trailHead } from '../../broker/store/trail.js';
import { signedCopy } from '../../git/sign-commit.js';
import { Refusal } from '../../protocol/refusal.js';
import { headText } from '../../protocol/verification.js';
import type { Pins } from '../repository/pins.js';

/**
 * The same move, made of signed commits with the same trees, if the business sets a key. Signing comes last because a
 * commit under test is seen by the candidate's own code, and a signature must mean that it passed.
 * A key that cannot be used refuses the landings, and gives nothing.
 */
export async function signLandings(
  lock: Lock,
  gitDir: string,
  pins: Pins,
  move: LandIntent,
): Promise<LandIntent | undefined> {
  const { broker, project } = lock;
  const { signingKey } = broker.business.file;
  if (!signingKey || !move.from) return move;
  const key = resolve(broker.home.root, signingKey);
  const trailers = [`Landgate-Branch: ${project}:${move.branch}`, `Landgate-Trail: ${headText(trailHead(broker))}`];
  const members: LandIntent['members'] = [];
  let tip = move.from;
  try {
    for (const member of move.members) {
      const parent = tip;
      tip = await signedCopy(gitDir, member.commit, { parent, trailers, key });
      await pins.add(tip, parent);
      members.push({ ...member, commit: tip });
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    for (const { landing } of move.members) refuseLanding(lock, landing, error);
    return undefined;
  }
  return { ...move, to: tip, members };
}
