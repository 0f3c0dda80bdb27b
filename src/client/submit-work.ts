import { GitFailure } from '../git/git-failure.js';
import type { Call, Output } from '../protocol/client.js';
import { branchRef, type CommitId } from '../protocol/ids.js';
import { reviewOperations } from '../protocol/operations/reviews.js';
import { parseInput } from '../protocol/parse-input.js';
import { isProtected } from '../protocol/protected-branch.js';
import { Refusal } from '../protocol/refusal.js';
import type { CheckoutOptions } from './checkout-options.js';
import { type Committed, commitWork, isMerging } from './commit-work.js';
import { refuseConflictMarkers } from './conflict-markers.js';
import { refuseForeignCheckout } from './foreign-checkout.js';
import { uploadLfsFiles } from './lfs-store.js';
import { ProjectRemote } from './project-remote.js';
import { continueReplay, isReplaying, refuseUsersRebase, workingBranch } from './replay.js';
import { type Desk, listOpenTasks, pushedAs, taskOn } from './task-branches.js';
import { type Aim, trackedBranch } from './tracked-branch.js';
import { listPaths, WorkTree } from './work-tree.js';

export interface SubmitOptions extends CheckoutOptions {
  /** The branch to push to; default: the checked-out one, or one of the caller's own. */
  branch?: string;
  task?: string;
  title?: string;
  into?: string;
  /** Make it a task of its own, on top of the branch's open one. */
  stack?: boolean;
  /** Files that are meant to hold lines like conflict markers. */
  allowMarkers?: string[];
  reviewers?: string[];
  /** For review.request. */
  decision?: string;
  /** For git.push.working. */
  pushDecision?: string;
  /** Replace the branch even where that drops commits that this checkout never had. */
  force?: boolean;
}

export interface Submitted extends Output<'request_review'>, Committed {
  branch: string;
  /** Changed paths that the candidate does not hold. */
  uncommitted: string[];
  /** Why it is aimed where it is, if the caller did not say and the project has several protected branches. */
  aim?: string;
}

const REMEMBERED_HEADS = 500;

/** Whether HEAD has ever held a commit, as it has when the caller amended or rebased it. */
async function hasHeld(tree: WorkTree, commit: string): Promise<boolean> {
  if (!(await tree.commitAt(commit))) return false;
  const heads = await tree.git(['rev-list', '--walk-reflogs', `--max-count=${REMEMBERED_HEADS}`, 'HEAD', '--']);
  return (await tree.git(['rev-list', '--max-count=1', commit, '--not', ...heads.split('\n').filter(Boolean)])) === '';
}

/** The push did not follow from the branch, or the branch went meanwhile: the service deletes one that has landed. */
function isOutrun(error: unknown): boolean {
  const reasons = /\((non-fast-forward|fetch first|stale info|failed to update ref|reference does not exist)\)/;
  return error instanceof GitFailure && reasons.test(error.stderr);
}

export async function pushBranch(
  tree: WorkTree,
  remote: ProjectRemote,
  { branch, commit }: { branch: string; commit: CommitId },
  { force, pushDecision }: SubmitOptions,
): Promise<void> {
  const ref = branchRef(branch);
  const flags = pushDecision ? [`--push-option=decision=${pushDecision}`] : [];
  try {
    return await remote.push(flags, `${commit}:${ref}`);
  } catch (error) {
    if (!isOutrun(error)) throw error;
  }
  const refs = await remote.refs(ref, 'refs/candidates/*');
  const old = refs.get(ref);
  if (!old) return remote.push(flags, `${commit}:${ref}`);
  const pinned = [...refs].some(([name, at]) => at === old && name.startsWith('refs/candidates/'));
  if (!force && !pinned && !(await hasHeld(tree, old))) {
    throw new Refusal('already-exists', `Branch ${branch} holds commits that this checkout has never had.`, {
      next: 'Merge that branch first, or submit under another name with --branch. To drop those commits: --force',
    });
  }
  await remote.push([...flags, `--force-with-lease=${ref}:${old}`], `${commit}:${ref}`).catch((error: unknown) => {
    if (!isOutrun(error)) throw error;
    return remote.push(flags, `${commit}:${ref}`);
  });
}

/** Looks at all that the candidate would change: what is committed, and what is about to be. */
async function refuseMarkedWork(tree: WorkTree, remote: ProjectRemote, options: SubmitOptions): Promise<void> {
  const { message, allowMarkers: allowed } = options;
  const commits = message !== undefined || isMerging(tree);
  const names = remote.project.branches.flatMap(({ branch, tip }) => [tip ?? [], remote.trackingRef(branch)].flat());
  const tips = await tree.git(['rev-list', '--no-walk', '--ignore-missing', ...names, '--']);
  const known = tips.split('\n').filter(Boolean);
  const fork = known.length > 0 && (await tree.git(['merge-base', 'HEAD', ...known], { answers: [1, 128] }));
  const [committed, edited] = await Promise.all([
    fork ? tree.fields(['diff', '--name-only', '-z', '--no-renames', fork, 'HEAD', '--']) : [],
    commits ? tree.changedPaths(message === undefined ? 'no' : 'all') : [],
  ]);
  await refuseConflictMarkers(tree, {
    paths: [...committed, ...edited],
    commit: commits ? undefined : 'HEAD',
    known: fork ? [fork, ...known] : known,
    allowed,
  });
}

async function concludeReplay(call: Call, desk: Omit<Desk, 'open'>, allowed?: string[]): Promise<void> {
  const { conflicts: paths, combiner } = await continueReplay(call, desk, allowed);
  if (paths.length === 0) return;
  const next = 'Edit those files until no marker is left, then submit again.';
  throw new Refusal('merge-conflict', `The next commit to replay conflicts in ${listPaths(paths)}.`, {
    paths,
    next: combiner?.hint(next) ?? next,
  });
}

/** A branch that has an open task goes on with it, whatever it tracks. */
async function aimOfNewWork(
  call: Call,
  desk: Omit<Desk, 'open'>,
  local: string | undefined,
  pushed: string,
): Promise<Aim | undefined> {
  const { tree, remote } = desk;
  const aim = await trackedBranch(tree, remote, local);
  if (!aim || aim.into === remote.project.defaultBranch) return aim;
  return taskOn({ ...desk, open: await listOpenTasks(call, remote.project) }, pushed) ? undefined : aim;
}

function sayAim({ project }: ProjectRemote, { task, into }: Output<'request_review'>, aim?: Aim): string | undefined {
  if (project.branches.length < 2) return undefined;
  return aim?.into === into ? `It is aimed at ${into}, which ${aim.because}.` : `${task} is aimed at ${into}.`;
}

/** Commits if asked to, pushes HEAD and requests a review of exactly that commit. */
export async function submitWork(call: Call, folder: string, options: SubmitOptions): Promise<Submitted> {
  const tree = WorkTree.around(folder, options.runHooks);
  refuseUsersRebase(tree);
  const [{ instance }, remote, current] = await Promise.all([
    call('whoami', {}),
    ProjectRemote.of(call, tree, options.connection, options.project),
    workingBranch(tree),
  ]);
  const { project } = remote;
  const onProtected = current !== undefined && isProtected(project, current);
  const branch = options.branch ?? pushedAs(project, instance, current);
  const { task, title, stack, reviewers, decision } = options;
  const into = options.into ?? (onProtected && !task ? current : undefined);
  const request = { project: project.name, branch, task, title, into, stack, reviewers, decision };
  // Bad input is refused before anything is committed or pushed.
  parseInput(reviewOperations.request_review.input, request, 'submit');
  await refuseForeignCheckout(tree, remote);
  if (isReplaying(tree)) await concludeReplay(call, { tree, remote, instance }, options.allowMarkers);
  await refuseMarkedWork(tree, remote, options);

  const committed = await commitWork(tree, instance, options.message);
  const commit = await tree.commitAt('HEAD');
  if (!commit) throw new Refusal('nothing-to-land', 'This checkout has no commit yet.', { next: 'Commit first.' });
  await uploadLfsFiles(tree, remote, commit);
  await pushBranch(tree, remote, { branch, commit }, options);
  const aim = into || task ? undefined : await aimOfNewWork(call, { tree, remote, instance }, current, branch);
  const aimed = aim && aim.into !== project.defaultBranch ? aim.into : into;
  const [candidate, uncommitted] = await Promise.all([
    call('request_review', { ...request, into: aimed, commit }),
    tree.changedPaths(),
  ]);
  return {
    ...candidate,
    branch,
    ...committed,
    uncommitted,
    aim: options.into ? undefined : sayAim(remote, candidate, aim),
  };
}
