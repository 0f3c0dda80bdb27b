import { GitFailure } from '../git/git-failure.js';
import type { Call, Connection, Output } from '../protocol/client.js';
import { branchRef, type CommitId } from '../protocol/ids.js';
import { reviewOperations } from '../protocol/operations/reviews.js';
import { parseInput } from '../protocol/parse-input.js';
import { isProtected } from '../protocol/protected-branch.js';
import { Refusal } from '../protocol/refusal.js';
import { commitWork, refuseUnfinishedRebase } from './commit-work.js';
import { refuseForeignCheckout } from './foreign-checkout.js';
import { uploadLfsFiles } from './lfs-store.js';
import { ownBranch } from './own-branch.js';
import { ProjectRemote } from './project-remote.js';
import { WorkTree } from './work-tree.js';

export interface SubmitOptions {
  /** The one that `call` uses: git needs the token too. */
  connection: Connection;
  /** Commit every change first, with this message. */
  message?: string;
  project?: string;
  /** The branch to push to; default: the checked-out one, or one of the caller's own. */
  branch?: string;
  task?: string;
  title?: string;
  into?: string;
  reviewers?: string[];
  /** For review.request. */
  decision?: string;
  /** For git.push.working. */
  pushDecision?: string;
  /** Replace the branch even where that drops commits that this checkout never had. */
  force?: boolean;
  /** Run the checkout's git hooks, as the caller's own `git commit` and `git push` would. */
  runHooks?: boolean;
}

export interface Submitted extends Output<'request_review'> {
  branch: string;
  committed: boolean;
  /** Changed paths that the candidate does not hold. */
  uncommitted: string[];
}

const REMEMBERED_HEADS = 500;

/** Whether HEAD has ever held a commit, as it has when the caller amended or rebased it. */
async function hasHeld(tree: WorkTree, commit: string): Promise<boolean> {
  if (!(await tree.commitAt(commit))) return false;
  const heads = await tree.git(['rev-list', '--walk-reflogs', `--max-count=${REMEMBERED_HEADS}`, 'HEAD', '--']);
  return (await tree.git(['rev-list', '--max-count=1', commit, '--not', ...heads.split('\n').filter(Boolean)])) === '';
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
    if (!(error instanceof GitFailure && /\((non-fast-forward|fetch first)\)/.test(error.stderr))) throw error;
  }
  const refs = await remote.refs(ref, 'refs/candidates/*');
  const old = refs.get(ref) ?? '';
  const pinned = [...refs].some(([name, at]) => at === old && name.startsWith('refs/candidates/'));
  if (!force && !pinned && !(await hasHeld(tree, old))) {
    throw new Refusal('already-exists', `Branch ${branch} holds commits that this checkout has never had.`, {
      next: 'Merge that branch first, or submit under another name with --branch. To drop those commits: --force',
    });
  }
  await remote.push([...flags, `--force-with-lease=${ref}:${old}`], `${commit}:${ref}`);
}

/** Commits if asked to, pushes HEAD and requests a review of exactly that commit. */
export async function submitWork(call: Call, folder: string, options: SubmitOptions): Promise<Submitted> {
  const tree = WorkTree.around(folder, options.runHooks);
  refuseUnfinishedRebase(tree);
  const [{ instance }, remote, current] = await Promise.all([
    call('whoami', {}),
    ProjectRemote.of(call, tree, options.connection, options.project),
    tree.branch(),
  ]);
  const { project } = remote;
  const onProtected = current !== undefined && isProtected(project, current);
  const branch = options.branch ?? (current && !onProtected ? current : ownBranch(instance, current));
  const { task, title, reviewers, decision } = options;
  const into = options.into ?? (onProtected && !task ? current : undefined);
  const request = { project: project.name, branch, task, title, into, reviewers, decision };
  // Bad input is refused before anything is committed or pushed.
  parseInput(reviewOperations.request_review.input, request, 'submit');
  await refuseForeignCheckout(tree, remote);

  const committed = await commitWork(tree, instance, options.message);
  const commit = await tree.commitAt('HEAD');
  if (!commit) throw new Refusal('nothing-to-land', 'This checkout has no commit yet.', { next: 'Commit first.' });
  await uploadLfsFiles(tree, remote, commit);
  await pushBranch(tree, remote, { branch, commit }, options);
  const [candidate, uncommitted] = await Promise.all([
    call('request_review', { ...request, commit }),
    tree.changedPaths(),
  ]);
  return { ...candidate, branch, committed, uncommitted };
}
