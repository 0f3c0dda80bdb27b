import { resolve } from 'node:path';
import type { Branch } from '../../broker/landing/branches.js';
import type { LandedMember } from '../../broker/landing/intents.js';
import { trailHead } from '../../broker/store/trail.js';
import { signedCopy } from '../../git/sign-commit.js';
import { gitLines } from '../../git/start-git.js';
import type { CommitId } from '../../protocol/ids.js';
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
  const [{ signingKey }, last] = [broker.business.file, members.at(-1)?.commit];
  if (!signingKey || !tip || !last) return members;
  const key = resolve(broker.home.root, signingKey);
  const trailers = [`Landgate-Branch: ${project}:${branch}`, `Landgate-Trail: ${headText(trailHead(broker))}`];
  const signed: LandedMember[] = [];
  let parent = tip;
  // A rebase has commits under its last. They get no trailers, so none can pass for a landing by itself.
  for (const unsigned of await gitLines(gitDir, ['rev-list', '--first-parent', '--reverse', `${tip}..${last}`])) {
    const member = members.find(({ commit }) => commit === unsigned);
    const commit = await signedCopy(gitDir, unsigned as CommitId, { parent, trailers: member ? trailers : [], key });
    await pins.add(commit, parent);
    if (member) signed.push({ ...member, commit });
    parent = commit;
  }
  return signed;
}
