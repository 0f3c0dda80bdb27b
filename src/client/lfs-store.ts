import { join } from 'node:path';
import { GitFailure } from '../git/git-failure.js';
import type { CommitId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import type { Project, ProjectRemote } from './project-remote.js';
import type { WorkTree } from './work-tree.js';

const NEXT = {
  install: 'Install git-lfs. Where it names a hook of yours, make that hook call git-lfs as it says.',
  push: 'Install git-lfs, and give git a credential that can write to that store.',
  fetch: 'Install git-lfs, and give git a credential for that store. To work on pointers, set GIT_LFS_SKIP_SMUDGE=1.',
};

/** Both are set, since a `.lfsconfig` in the work tree could otherwise name another store for one of them. */
function lfsConfig({ lfsUrl }: Project): Record<string, string> {
  return lfsUrl ? { 'lfs.url': lfsUrl, 'lfs.pushurl': lfsUrl } : {};
}

async function runLfs(
  tree: WorkTree,
  project: Project,
  args: [keyof typeof NEXT, ...string[]],
  config: Record<string, string>,
): Promise<void> {
  if (!project.lfsUrl) return;
  try {
    await tree.git(['lfs', ...args], { config: { ...lfsConfig(project), ...config } });
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    throw new Refusal(
      'upstream-failed',
      `${project.name} keeps Git LFS files at ${project.lfsUrl}, and git lfs ${args[0]} failed:\n${error.stderr}`,
      { next: NEXT[args[0]] },
    );
  }
}

/** Makes a workspace's checkouts and pushes use the project's store. With none, a checkout leaves pointers and goes on. */
export async function pointAtLfsStore(tree: WorkTree, project: Project): Promise<void> {
  const settings = { ...lfsConfig(project), 'lfs.skipDownloadErrors': String(!project.lfsUrl) };
  for (const setting of Object.entries(settings)) await tree.git(['config', '--local', ...setting]);
  await runLfs(tree, project, ['install', '--local'], { 'core.hooksPath': join(tree.checkout.commonDir, 'hooks') });
}

/** An attached checkout is its user's, so its other remotes and its hooks stay as they are. */
export async function pointRemoteAtLfsStore(tree: WorkTree, { project, name }: ProjectRemote): Promise<void> {
  if (project.lfsUrl) await tree.git(['config', '--local', `remote.${name}.lfsurl`, project.lfsUrl]);
}

function transfer(tree: WorkTree, remote: ProjectRemote, way: 'fetch' | 'push', commit: CommitId): Promise<void> {
  const { project, name } = remote;
  return runLfs(tree, project, [way, name, commit], {
    [`remote.${name}.url`]: project.remote,
    'lfs.locksVerify': 'false',
  });
}

/** Comes before a checkout or a merge, which a failed download would stop with half of the files written. */
export async function downloadLfsFiles(tree: WorkTree, remote: ProjectRemote, commit: CommitId): Promise<void> {
  if (!/^(1|true|on|yes)$/i.test(process.env.GIT_LFS_SKIP_SMUDGE ?? '')) await transfer(tree, remote, 'fetch', commit);
}

/** What the pre-push hook of git-lfs does, which is not run where hooks are off. */
export function uploadLfsFiles(tree: WorkTree, remote: ProjectRemote, commit: CommitId): Promise<void> {
  return transfer(tree, remote, 'push', commit);
}
