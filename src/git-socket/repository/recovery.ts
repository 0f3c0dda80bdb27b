import { existsSync } from 'node:fs';
import { endOutage } from '../../broker/settings/outages.js';
import { storedProtection } from '../../broker/settings/projects.js';
import { ownedBranches, releaseBranches } from '../../broker/tasks/working-branches.js';
import { branchTips, FIRST_BRANCH } from '../projects/protection.js';
import { orOutOfService, requireSound } from './damage.js';
import { catchUp } from './prepare-turn.js';
import type { Repository } from './repository.js';
import { createRepository } from './repository-setup.js';

/** A kill can come between a push's claim on a branch and the branch, and a copy that was put back may lack one. */
async function releaseLostBranches({ broker, project, gitDir }: Repository): Promise<void> {
  if (ownedBranches(broker, project).length === 0) return;
  const tips = await branchTips(gitDir);
  const lost = ownedBranches(broker, project).filter((branch) => !tips.has(branch));
  releaseBranches(broker, project, lost);
}

/** What the caller adds to a recovery, before and after the record is brought up to date. */
export interface FurtherSteps {
  before?(): Promise<void>;
  after?(): Promise<void>;
}

/** Puts a project in service: at the start, when it is first listed, and once it is mended. Otherwise it throws why not. */
export async function recover(repository: Repository, further: FurtherSteps = {}): Promise<void> {
  const { broker, project, gitDir } = repository;
  if (!existsSync(gitDir) && !storedProtection(broker, project))
    await orOutOfService(repository, `${gitDir} cannot be made`, () => createRepository(gitDir, FIRST_BRANCH));
  await requireSound(repository);
  await orOutOfService(repository, `${gitDir} cannot be recovered`, () =>
    repository.withLock(
      async () => {
        await releaseLostBranches(repository);
        await further.after?.();
        endOutage(broker, project);
        repository.obstacle = undefined;
      },
      async (_, lock) => {
        await further.before?.();
        await catchUp(repository, lock);
      },
    ),
  );
}
