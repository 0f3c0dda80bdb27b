import { branchRef, type CommitId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import type { CandidateView } from '../protocol/views.js';
import { downloadLfsFiles } from './lfs-store.js';
import type { ProjectRemote } from './project-remote.js';
import type { WorkTree } from './work-tree.js';

/** Fetches a protected branch, and gives its recorded tip, never a commit that the ref has drifted to. */
export async function fetchTip(tree: WorkTree, remote: ProjectRemote, into: string): Promise<CommitId> {
  const { project } = remote;
  const tip = project.branches.find(({ branch }) => branch === into)?.tip;
  if (!tip) throw new Refusal('not-protected', `${project.name} has no protected branch ${into}.`);
  await remote.fetch(`+${branchRef(into)}:${remote.trackingRef(into)}`);
  if (!(await tree.commitAt(tip))) throw new Refusal('branch-drifted', `${into} no longer holds its tip, ${tip}.`);
  return tip;
}

export async function fetchRound(tree: WorkTree, remote: ProjectRemote, round: CandidateView): Promise<CommitId> {
  if (!(await tree.commitAt(round.commit))) await remote.fetch(`+${round.ref}:${round.ref}`);
  return round.commit;
}

/** Comes before any of a commit's files is written. */
export async function prepareFiles(tree: WorkTree, remote: ProjectRemote, commit: CommitId): Promise<void> {
  await tree.refuseGitlinks(commit);
  await downloadLfsFiles(tree, remote, commit);
}
