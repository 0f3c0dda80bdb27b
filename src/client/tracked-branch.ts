import type { CommitId } from '../protocol/ids.js';
import { isProtected } from '../protocol/protected-branch.js';
import type { ProjectRemote } from './project-remote.js';
import type { WorkTree } from './work-tree.js';

/** A protected branch that work is meant for, and how that is known. */
export interface Aim {
  into: string;
  /** Follows "which", as in "which fix-login tracks". */
  because: string;
}

const startedFrom = (local: string): string => `branch.${local}.landgateInto`;

/** Git forgets it along with the branch. An upstream would do too, but `git push` would then balk at the names. */
export async function rememberAim(tree: WorkTree, local: string, into: string): Promise<void> {
  await tree.git(['config', startedFrom(local), into]);
}

async function statedAim(tree: WorkTree, { project }: ProjectRemote, local: string): Promise<Aim | undefined> {
  const read = (key: string): Promise<string> => tree.git(['config', '--get', key], { answers: [1] });
  const [started, upstream] = await Promise.all([read(startedFrom(local)), read(`branch.${local}.merge`)]);
  return [
    { into: started, because: `${local} was started from` },
    { into: upstream.replace(/^refs\/heads\//, ''), because: `${local} tracks` },
  ].find(({ into }) => into && isProtected(project, into));
}

/** Merges are not followed, so work on `main` that merges a release is still work on `main`. */
async function commitsSince(tree: WorkTree, remote: ProjectRemote, branch: string, tip: CommitId): Promise<number> {
  const known = [tip, remote.trackingRef(branch)].map((name) => `^${name}`);
  return Number(await tree.git(['rev-list', '--first-parent', '--count', '--ignore-missing', 'HEAD', ...known, '--']));
}

/** The one branch that HEAD left more recently than any other. One that holds all of HEAD has nothing to get. */
async function nearestBranch(tree: WorkTree, remote: ProjectRemote): Promise<Aim | undefined> {
  const { branches, defaultBranch } = remote.project;
  const distances: { branch: string; commits: number }[] = [];
  for (const { branch, tip } of branches) {
    const commits = tip && (await commitsSince(tree, remote, branch, tip));
    if (commits === 0 && branch === defaultBranch) return undefined;
    if (commits) distances.push({ branch, commits });
  }
  const [nearest, second] = distances.toSorted((one, other) => one.commits - other.commits);
  if (!nearest || nearest.commits === second?.commits) return undefined;
  return { into: nearest.branch, because: 'the work is built on' };
}

/** The protected branch that the checked-out work follows, if the project has several and anything says which. */
export async function trackedBranch(
  tree: WorkTree,
  remote: ProjectRemote,
  local: string | undefined,
): Promise<Aim | undefined> {
  if (remote.project.branches.length < 2) return undefined;
  return (local && (await statedAim(tree, remote, local))) || nearestBranch(tree, remote);
}
