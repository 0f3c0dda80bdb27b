import { join } from 'node:path';
import { gitText } from '../../src/git/start-git.js';
import type { Sample } from './sample.js';

const ENV = {
  GIT_AUTHOR_NAME: 'Floor',
  GIT_AUTHOR_EMAIL: 'floor@example.com',
  GIT_COMMITTER_NAME: 'Floor',
  GIT_COMMITTER_EMAIL: 'floor@example.com',
};

/** The least that plain git must do to land a branch of the sample, synced as the service's git is. */
export async function openFloor(sample: Sample, folder: string): Promise<(branch: string) => Promise<void>> {
  const gitDir = await sample.copyTo(join(folder, 'floor.git'));
  let tip = await gitText(gitDir, ['rev-parse', 'main']);
  return async (branch) => {
    const tree = await gitText(gitDir, ['merge-tree', '--write-tree', tip, branch]);
    const commit = await gitText(gitDir, ['commit-tree', tree, '-p', tip, '-p', branch, '-m', 'Merge'], { env: ENV });
    await gitText(gitDir, ['update-ref', 'refs/heads/main', commit, tip]);
    tip = commit;
  };
}
