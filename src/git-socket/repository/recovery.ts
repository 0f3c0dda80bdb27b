import { existsSync } from 'node:fs';
import type { Lock } from '../../broker/landing/lock.js';
import { endOutage } from '../../broker/settings/outages.js';
import { listedProject, storedProtection } from '../../broker/settings/projects.js';
import { ownedBranches, releaseBranches } from '../../broker/tasks/working-branches.js';
import { settleIntent } from '../landing/settle-intent.js';
import { branchTips, FIRST_BRANCH, updateProtection } from '../projects/protection.js';
import { orOutOfService, requireSound } from './damage.js';
import type { Repository } from './repository.js';
import { createRepository } from './repository-setup.js';

async function catchUp(repository: Repository, lock: Lock): Promise<void> {
  await orOutOfService(repository, 'A move of a protected branch was cut short, and cannot be settled', () =>
    settleIntent(lock, repository.gitDir),
  );
  await updateProtection(repository, lock);
}

/** What comes before any work under the lock. A project that has left the file only has its landings refused. */
export async function prepareTurn(repository: Repository, lock: Lock): Promise<void> {
  if (repository.obstacle && listedProject(lock.settings, lock.project)) throw repository.obstacle;
  await catchUp(repository, lock);
}

/** A kill can come between a push's claim on a branch and the branch, and a copy that was put back may lack one. */
async function releaseLostBranches({ broker, project, gitDir }: Repository): Promise<void> {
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
