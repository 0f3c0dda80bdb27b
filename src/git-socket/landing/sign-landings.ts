import { resolve } from 'node:path';
import type { Branch } from '../../broker/landing/branches.js';
import type { LandedMember } from '../../broker/landing/intents.js';
import { trailHead } from '../../broker/store/trail.js';
import { signedCopy } from '../../git/sign-commit.js';
import { headText } from '../../protocol/verification.js';
import type { BareRepository } from '../repository/bare-repository.js';
import type { Pins } from '../repository/pins.js';

/**
 * The same members, as signed commits with the same trees, if the business sets a key. Signing comes last because a
 * commit under test is seen by the candidate's own code, and a signature must mean that it passed.
 */
export async function signLandings(
  { broker, gitDir }: BareRepository,
  pins: Pins,
  { project, branch, tip }: Branch,
  members: LandedMember[],
): Promise<LandedMember[]> {
  const { signingKey } = broker.business.file;
  if (!signingKey || !tip) return members;
  const key = resolve(broker.home.root, signingKey);
  const trailers = [`Landgate-Branch: ${project}:${branch}`, `Landgate-Trail: ${headText(trailHead(broker))}`];
  const signed: LandedMember[] = [];
  for (const member of members) {
    const parent = signed.at(-1)?.commit ?? tip;
    const commit = await signedCopy(gitDir, member.commit, { parent, trailers, key });
    await pins.add(commit, parent);
    signed.push({ ...member, commit });
  }
  return signed;
}
