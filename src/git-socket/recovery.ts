import { existsSync } from 'node:fs';
import type { Broker } from '../broker/broker.js';
import { ownedBranches, releaseBranches } from '../broker/working-branches.js';
import { branchTips } from './protection.js';
import { gitDirOf } from './repository.js';
import { clearOwnLock } from './repository-lock.js';
import { clearLeftovers } from './repository-setup.js';

/** Clears what a killed service left, once no child of it is alive. Open intents are settled by the first `withLock`. */
export async function recoverRepositories(broker: Broker): Promise<void> {
  for (const project of broker.column<string>('SELECT name FROM projects')) {
    const gitDir = gitDirOf(broker.home, project);
    if (!existsSync(gitDir)) continue;
    clearOwnLock(gitDir);
    await clearLeftovers(gitDir);
    const tips = await branchTips(gitDir);
    releaseBranches(
      broker,
      project,
      ownedBranches(broker, project).filter((branch) => !tips.has(branch)),
    );
  }
}
