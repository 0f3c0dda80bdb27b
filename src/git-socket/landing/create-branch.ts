import type { CarriedOut } from '../../broker/landing/intents.js';
import { branchDrifted } from '../../broker/landing/land-rules.js';
import type { Lock } from '../../broker/landing/lock.js';
import { protectedBranch } from '../../broker/landing/protected-branches.js';
import { mayStartAt } from '../../broker/landing/recorded-tips.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { findCommit } from '../../git/find-commits.js';
import { gitlinkInTree, submoduleRefusal } from '../../git/gitlinks.js';
import { branchRef, shortCommit } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { existingRefs } from '../push/existing-refs.js';
import { judgeStart } from '../push/push-rules.js';
import type { BareRepository } from '../repository/bare-repository.js';
import { noticeDrift } from './drift.js';
import { moveByPerson } from './move-by-person.js';

export async function createBranch(
  repository: BareRepository,
  lock: Lock,
  person: string,
  input: Input<'create_branch'>,
): Promise<CarriedOut> {
  const { broker, project, gitDir } = repository;
  const name = input.branch;
  protectedBranch(broker, projectNamed(broker, project), name);
  const branch = await noticeDrift(repository, lock, name);
  if (branch.drifted) throw branchDrifted(branch);
  if (branch.tip) throw new Refusal('already-exists', `${name} exists, at ${shortCommit(branch.tip)}.`);
  const wrongName = judgeStart(name, await existingRefs(gitDir, [branchRef(name)]));
  if (wrongName) throw wrongName;
  const commit =
    (await findCommit(gitDir, input.commit)) ?? notFound(`commit in ${project} named`, input.commit, 'Push it first.');
  if (!mayStartAt(broker, project, commit)) {
    throw new Refusal('protected-branch', `${shortCommit(commit)} has never been the tip of a protected branch.`, {
      next: 'Start the branch at a commit that has been one, and land the rest.',
    });
  }
  const gitlink = await gitlinkInTree(gitDir, commit);
  if (gitlink) throw submoduleRefusal(gitlink, 'Choose a commit with no submodule.');
  return moveByPerson(repository, lock, { kind: 'create', branch: name, from: null, to: commit, person });
}
