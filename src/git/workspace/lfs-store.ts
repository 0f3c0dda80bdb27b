import { join } from 'node:path';
import { Refusal } from '../../protocol/refusal.js';
import { GitFailure } from '../start-git.js';
import type { Project } from './project-remote.js';
import type { WorkTree } from './work-tree.js';

/** Both are set, since a `.lfsconfig` in the work tree could otherwise name another store for one of them. */
export function lfsConfig({ lfsUrl }: Project): Record<string, string> {
  return lfsUrl ? { 'lfs.url': lfsUrl, 'lfs.pushurl': lfsUrl } : {};
}

async function runLfs(tree: WorkTree, project: Project, args: string[], config: Record<string, string>): Promise<void> {
  try {
    await tree.git(['lfs', ...args], { config: { ...lfsConfig(project), ...config } });
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    throw new Refusal(
      'upstream-failed',
      `${project.name} keeps Git LFS files at ${project.lfsUrl}, and git lfs ${args[0]} failed:\n${error.stderr}`,
      {
        next: 'Install git-lfs, and give git a credential for that store.',
      },
    );
  }
}

/** Makes a workspace's checkouts and pushes use the project's store. With none, a checkout leaves pointers and goes on. */
export async function pointAtLfsStore(tree: WorkTree, project: Project): Promise<void> {
  const settings = { ...lfsConfig(project), 'lfs.skipDownloadErrors': String(!project.lfsUrl) };
  for (const setting of Object.entries(settings)) await tree.git(['config', '--local', ...setting]);
  if (!project.lfsUrl) return;
  await runLfs(tree, project, ['install', '--local'], { 'core.hooksPath': join(tree.checkout.commonDir, 'hooks') });
}

/** What the pre-push hook of git-lfs does, which is not run where hooks are off. */
export async function uploadLfsFiles(tree: WorkTree, project: Project, remote: string, commit: string): Promise<void> {
  if (!project.lfsUrl) return;
  await runLfs(tree, project, ['push', remote, commit], {
    [`remote.${remote}.url`]: project.remote,
    'lfs.locksVerify': 'false',
  });
}
