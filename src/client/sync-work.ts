import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Call, Connection, Output } from '../protocol/client.js';
import { branchRef, type CommitId } from '../protocol/ids.js';
import { isProtected } from '../protocol/protected-branch.js';
import { Refusal } from '../protocol/refusal.js';
import { authorConfig, commitWork, refuseUnfinishedRebase } from './commit-work.js';
import { downloadLfsFiles } from './lfs-store.js';
import { ownBranch } from './own-branch.js';
import { type Project, ProjectRemote } from './project-remote.js';
import { listPaths, WorkTree } from './work-tree.js';

export interface SyncOptions {
  /** The one that `call` uses: git needs the token too. */
  connection: Connection;
  /** Commit every change first, with this message. */
  message?: string;
  project?: string;
  /** The protected branch to merge; default: the one that the branch's open task is aimed at. */
  into?: string;
  runHooks?: boolean;
}

export interface Synced {
  project: string;
  into: string;
  tip: CommitId;
  /** With `conflicts` the merge is left under way, and the next submit concludes it. */
  state: 'up-to-date' | 'merged' | 'conflicts';
  conflicts: string[];
  next: string;
}

const NEXT = {
  'up-to-date': 'There was nothing to merge.',
  merged: 'Check that it still works, then submit again.',
  conflicts: 'Edit each conflicted file until no marker is left, then submit again, which concludes the merge.',
};

async function aimOf(call: Call, project: Project, instance: string, current: string | undefined): Promise<string> {
  if (current && isProtected(project, current)) return current;
  const branch = current ?? ownBranch(instance, current);
  let cursor: string | null = null;
  do {
    const page: Output<'list_tasks'> = await call('list_tasks', { project: project.name, limit: 500, cursor });
    const task = page.tasks.find((open) => open.branch === branch);
    if (task) return task.into;
    cursor = page.cursor;
  } while (cursor);
  return project.defaultBranch;
}

/** Git's merge overwrites ignored files without a word, and those are often the ones with no other copy. */
async function refuseOverwritingIgnored(tree: WorkTree, tip: CommitId): Promise<void> {
  const [added, ignored] = await Promise.all([
    tree.fields(['diff', '--name-only', '-z', '--no-renames', '--diff-filter=A', `HEAD...${tip}`, '--']),
    tree.fields(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']),
  ]);
  const isIgnored = (path: string): boolean =>
    ignored.some((entry) => (entry.endsWith('/') ? path.startsWith(entry) : path === entry));
  const paths = added.filter((path) => isIgnored(path) && existsSync(join(tree.checkout.root, path)));
  if (paths.length === 0) return;
  throw new Refusal('workspace-dirty', `The tip would overwrite ${listPaths(paths)}.`, { paths });
}

/** Merges the tip of the protected branch into the checkout, and leaves conflict markers in the files. */
export async function syncWork(call: Call, folder: string, options: SyncOptions): Promise<Synced> {
  const tree = WorkTree.around(folder, options.runHooks);
  refuseUnfinishedRebase(tree);
  const [{ instance }, remote, current] = await Promise.all([
    call('whoami', {}),
    ProjectRemote.of(call, tree, options.connection, options.project),
    tree.branch(),
  ]);
  const { project } = remote;
  const into = options.into ?? (await aimOf(call, project, instance, current));
  const tip = project.branches.find(({ branch }) => branch === into)?.tip;
  if (!tip) throw new Refusal('not-protected', `${project.name} has no protected branch ${into}.`);
  await remote.fetch(`+${branchRef(into)}:${remote.trackingRef(into)}`);
  // The recorded tip is merged, never a commit that the ref has drifted to.
  if (!(await tree.commitAt(tip))) throw new Refusal('branch-drifted', `${into} no longer holds its tip, ${tip}.`);
  await tree.refuseGitlinks(tip);
  await downloadLfsFiles(tree, remote, tip);

  const head = await tree.commitAt('HEAD');
  if (head && !(await tree.git(['merge-base', head, tip], { answers: [1] }))) {
    throw new Refusal('invalid-request', `${tree.checkout.root} shares no history with ${into} of ${project.name}.`, {
      next: 'Sync in a checkout of that project. In a shallow clone, first run: git fetch --unshallow',
    });
  }

  await commitWork(tree, instance, options.message);
  await tree.refuseChanges('no', 'Commit them first, or sync with a message, which commits them.');
  const before = await tree.commitAt('HEAD');
  if (before) await refuseOverwritingIgnored(tree, tip);
  const flags = ['--ff', '--commit', '--no-squash', '--no-edit', '--no-autostash', '--no-verify-signatures'];
  try {
    await tree.changeFiles(['merge', ...flags, `--message=Merge the tip of ${into}`, tip], {
      config: await authorConfig(tree, instance),
    });
  } catch (error) {
    const conflicts = await tree.conflictedPaths();
    if (conflicts.length === 0) throw error;
    return { project: project.name, into, tip, state: 'conflicts', conflicts, next: NEXT.conflicts };
  }
  const state = (await tree.commitAt('HEAD')) === before ? 'up-to-date' : 'merged';
  return { project: project.name, into, tip, state, conflicts: [], next: NEXT[state] };
}
