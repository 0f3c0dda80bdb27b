import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { findDecision } from '../../broker/decisions/decisions.js';
import type { Branch } from '../../broker/landing/branches.js';
import type { CarriedOut } from '../../broker/landing/intents.js';
import type { Lock } from '../../broker/landing/lock.js';
import { protectedBranch } from '../../broker/landing/protected-branches.js';
import type { Acceptance } from '../../broker/landing/record-move.js';
import { projectFor, projectNamed } from '../../broker/settings/projects.js';
import { candidateById } from '../../broker/tasks/candidates.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { findCommit } from '../../git/find-commits.js';
import { gitlinkInTree, submoduleRefusal } from '../../git/gitlinks.js';
import { mergeWithRules } from '../../git/merging/merge-with-rules.js';
import { differingFiles } from '../../git/merging/scratch-index.js';
import { isSymbolic, readRef } from '../../git/refs.js';
import { gitFields } from '../../git/start-git.js';
import { touches } from '../../protocol/globs.js';
import { branchRef, type CommitId, type TreeId } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import type { BareRepository } from '../repository/bare-repository.js';
import { noticeDrift } from './drift.js';
import { moveByPerson } from './move-by-person.js';

const TRAILERS = ['Task', 'Candidate', 'Decision', 'Commits'].map(
  (key) => `%(trailers:key=Landgate-${key},valueonly,unfold,separator=%x2C)`,
);

/**
 * A trailer can be copied, so a commit counts only if its tree is exactly that candidate merged onto what it follows. No
 * command is run under the lock: files that the merge would regenerate are taken as the person accepts them.
 */
async function landingsIn(
  { broker, gitDir }: BareRepository,
  branch: Branch,
  found: CommitId,
): Promise<Acceptance['landed']> {
  const format = `--format=${['%H', '%T', '%P', ...TRAILERS].join('%n')}`;
  const range = branch.tip && (await findCommit(gitDir, branch.tip)) ? [found, `^${branch.tip}`] : [found];
  const landed: Acceptance['landed'] = [];
  for (const entry of await gitFields(gitDir, ['log', '-z', '--first-parent', '--reverse', format, ...range])) {
    const [commit, tree, parents, task, candidate, id, count = ''] = entry.split('\n');
    const decision = findDecision(broker, id);
    if (
      decision?.state !== 'approved' ||
      !decision.candidate ||
      decision.candidate !== candidate ||
      decision.target !== task ||
      !parents
    )
      continue;
    const { project, into } = taskById(broker, decision.target);
    if (project !== branch.project || into !== branch.branch || landed.some((earlier) => earlier.decision.id === id))
      continue;
    // The last commit of a rebase says how many it made.
    const onto = await findCommit(gitDir, `${commit}~${/^[1-9]\d{0,3}$/.test(count) ? count : 1}`);
    if (!onto) continue;
    const rules = { merges: projectFor(broker, project, into).merges ?? [], tip: onto };
    const merged = await mergeWithRules(gitDir, candidateById(broker, decision.candidate), onto, rules);
    const differing = merged.clean && [...(await differingFiles(gitDir, merged.tree, tree as TreeId)).keys()];
    if (differing && differing.every((path) => merged.regenerate.some((rule) => touches([path], rule.paths))))
      landed.push({ decision, commit: commit as CommitId, combined: merged.combined });
  }
  return landed;
}

/** Turns a symbolic ref into a plain one at the commit that it leads to, or into none. Returns where the branch then is. */
async function makePlain(
  repository: BareRepository,
  lock: Lock,
  branch: string,
  found: CommitId | null,
): Promise<CommitId | null> {
  const [{ gitDir }, ref] = [repository, branchRef(branch)];
  if (!isSymbolic(gitDir, ref)) return found;
  const to = (found && (await findCommit(gitDir, found))) ?? null;
  if (to) await repository.rewriteBranch(lock, { branch, from: found, to });
  if (!isSymbolic(gitDir, ref)) return to;
  // Git cannot lock a ref that leads in a circle, and takes a link in the file system for a plain ref.
  await rm(join(gitDir, ref));
  const packed = await readRef(gitDir, ref);
  if (packed !== to) await repository.rewriteBranch(lock, { branch, from: packed, to });
  return to;
}

/** Returns what is to be recorded: the move that put the recorded tip back, or the acceptance of what was found. */
export async function reconcile(
  repository: BareRepository,
  lock: Lock,
  person: string,
  input: Input<'reconcile'>,
): Promise<{ moved: CarriedOut } | { branch: Branch; acceptance: Acceptance }> {
  const { broker, project, gitDir } = repository;
  const { branch: name, reason } = input;
  protectedBranch(broker, projectNamed(broker, project), name);
  const branch = await noticeDrift(repository, lock, name);
  if (!branch.drifted)
    throw new Refusal('invalid-request', `${name} has not drifted.`, { next: 'Nothing is left to do.' });
  const found = await readRef(gitDir, branchRef(name));
  if (input.commit && input.commit !== found) {
    throw new Refusal('branch-drifted', `${name} is now at ${found ?? 'no commit'}.`, {
      next: 'Look again, then reconcile.',
      found,
    });
  }
  if (input.choice === 'restore') {
    const moved = await moveByPerson(repository, lock, {
      kind: 'restore',
      branch: name,
      from: await makePlain(repository, lock, name, found),
      to: branch.tip,
      person,
      reason,
    });
    return { moved };
  }
  if (found && (await findCommit(gitDir, found)) !== found) {
    throw new Refusal('invalid-object', `${name} is at ${found}, which is not a commit of the repository.`, {
      next: 'Restore the recorded tip instead.',
    });
  }
  const gitlink = found && (await gitlinkInTree(gitDir, found));
  if (gitlink) throw submoduleRefusal(gitlink, 'Restore the recorded tip instead.');
  const landed = found ? await landingsIn(repository, branch, found) : [];
  await makePlain(repository, lock, name, found);
  return { branch, acceptance: { person, reason, found, landed } };
}
