import { resolve } from 'node:path';
import { writeCommit } from '../../git/write-commit.js';
import type { Call } from '../../protocol/client.js';
import { taskId } from '../../protocol/fields.js';
import { type CommitId, shortCommit, type TreeId } from '../../protocol/ids.js';
import { reviewOperations } from '../../protocol/operations/reviews.js';
import { parseInput } from '../../protocol/parse-input.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import type { ProjectRemote } from '../project-remote.js';
import { pushBranch, type SubmitOptions, type Submitted } from '../submit-work.js';
import type { WorkTree } from '../work-tree.js';
import { applyPacket } from './apply-packet.js';
import { projectCheckout } from './project-checkout.js';
import { BASE_FILE, readPacket } from './read-packet.js';

interface PacketOptions extends SubmitOptions {
  /** The folder that holds the packet. */
  packet: string;
}

const SUBJECT_PATH_LENGTH = 100;

/** On any other base, the push would bring commits that the manifest says nothing of. */
async function fetchBase(tree: WorkTree, remote: ProjectRemote, base: CommitId, into: string): Promise<void> {
  const tip = remote.project.branches.find(({ branch }) => branch === into)?.tip;
  if (!tip) throw new Refusal('not-protected', `${remote.project.name} has no protected branch ${into}.`);
  await remote.fetch();
  if ((await tree.commitAt(base)) && (await tree.git(['rev-list', '--max-count=1', base, '--not', tip])) === '') return;
  const [ref] = [...(await remote.refs('refs/candidates/*'))].find(([, commit]) => commit === base) ?? [];
  if (ref) return remote.fetch(`+${ref}:${ref}`);
  throw new Refusal('invalid-packet', `${BASE_FILE} names ${base}, which is neither on ${into} nor a candidate.`, {
    next: `Build the packet on a commit of ${into}.`,
  });
}

/** The branch's commit if it already is this change, so that the same packet again gives the same candidate. */
async function sameChange(tree: WorkTree, ref: string, base: CommitId, result: TreeId): Promise<CommitId | undefined> {
  const commit = await tree.commitAt(ref);
  const made = commit && (await tree.git(['rev-parse', `${commit}^{tree}`, `${commit}^@`]));
  return made === `${result}\n${base}` ? commit : undefined;
}

function defaultSubject([first = '', ...others]: string[]): string {
  return `Change ${oneLine(first).slice(0, SUBJECT_PATH_LENGTH)}${others.length > 0 ? ` and ${others.length} more` : ''}`;
}

/** Makes one commit of a packet, pushes it and requests a review. No file of the caller's checkout changes. */
export async function submitPacket(call: Call, folder: string, options: PacketOptions): Promise<Submitted> {
  const packet = await readPacket(resolve(folder, options.packet));
  const { instance } = await call('whoami', {});
  const task = options.task ? await call('show_task', { task: parseInput(taskId, options.task, 'task') }) : undefined;
  const { tree, remote } = await projectCheckout(call, folder, options.connection, options.project ?? task?.project);
  const { gitDir } = tree.checkout;
  const into = options.into ?? task?.into ?? remote.project.defaultBranch;
  await fetchBase(tree, remote, packet.base, into);
  const applied = await applyPacket(gitDir, packet);

  const branch = options.branch ?? task?.branch ?? `${instance}/packet-${shortCommit(applied.tree)}`;
  const { title, stack, reviewers, decision } = options;
  const request = { project: remote.project.name, branch, task: task?.task, title, into, stack, reviewers, decision };
  parseInput(reviewOperations.request_review.input, request, 'submit');
  const commit =
    (await sameChange(tree, remote.trackingRef(branch), packet.base, applied.tree)) ??
    (await writeCommit(gitDir, {
      tree: applied.tree,
      parents: [packet.base],
      message: `${options.message ?? oneLine(title ?? task?.title ?? defaultSubject(applied.paths))}\n`,
      author: { name: instance, email: `${instance}@landgate.invalid` },
    }));
  await pushBranch(tree, remote, { branch, commit }, options);
  return {
    ...(await call('request_review', { ...request, commit })),
    branch,
    committed: true,
    added: [],
    uncommitted: [],
  };
}
