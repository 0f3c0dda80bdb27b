import type { Call, Connection } from '../protocol/client.js';
import { taskOrCandidate } from '../protocol/fields.js';
import { type CandidateId, type CommitId, type TaskId, taskOf } from '../protocol/ids.js';
import { parseInput } from '../protocol/parse-input.js';
import { notFound } from '../protocol/refusal.js';
import { checkoutsAround, readIdentity } from './checkout-identity.js';
import { prepareFiles } from './fetch-tip.js';
import { openWorkspace } from './open-workspace.js';
import { ProjectRemote } from './project-remote.js';
import { WorkTree } from './work-tree.js';

interface FetchReviewOptions {
  /** The one that `call` uses: git needs the token too. */
  connection: Connection;
  /** A candidate, or a task for its latest round. */
  candidate: string;
}

interface FetchedReview {
  path: string;
  project: string;
  task: TaskId;
  candidate: CandidateId;
  base: CommitId;
  commit: CommitId;
  ref: string;
}

async function isOwnCheckout(call: Call, folder: string, project: string): Promise<boolean> {
  const [checkout] = checkoutsAround(folder);
  const identity = checkout && readIdentity(checkout);
  return identity?.project === project && identity.instance === (await call('whoami', {})).instance;
}

/** Checks a candidate out, detached: in `folder` if that is the caller's checkout of the project, else in its workspace. */
export async function fetchReview(call: Call, folder: string, options: FetchReviewOptions): Promise<FetchedReview> {
  const { connection } = options;
  const id = parseInput(taskOrCandidate, options.candidate, 'candidate');
  const { task, project, rounds, candidate: latest } = await call('show_task', { task: taskOf(id) });
  const wanted = id === task ? latest : id;
  const { candidate, base, commit, ref } =
    rounds.find((round) => round.candidate === wanted) ?? notFound('candidate', id, `See: landgate task show ${task}`);

  const own = await isOwnCheckout(call, folder, project);
  const tree = WorkTree.around(own ? folder : (await openWorkspace(call, { connection, project })).path);
  await tree.refuseChanges('normal');
  const remote = await ProjectRemote.of(call, tree, connection, project);
  await remote.fetch(`+${ref}:${ref}`);
  await tree.refuseLosingCommits();
  await prepareFiles(tree, remote, commit);
  await tree.changeFiles('checkout', (git) => git.checkout(['--detach', '--no-overwrite-ignore', commit]));
  return { path: tree.checkout.root, project, task, candidate, base, commit, ref };
}
