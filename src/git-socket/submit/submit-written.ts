import { checkAuthority, exercise } from '../../broker/authority/authority.js';
import { tipOf } from '../../broker/landing/protected-branches.js';
import { askedReviewers } from '../../broker/reviews/review-requests.js';
import type { Instance } from '../../broker/settings/business.js';
import { projectFor } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { latestRound } from '../../broker/tasks/candidates.js';
import type { Submission } from '../../broker/tasks/choose-task.js';
import { howToMend, openTaskOf, openWrittenTask, type Origin } from '../../broker/tasks/origins.js';
import { checkSubmission, useOf } from '../../broker/tasks/submit-round.js';
import type { Task } from '../../broker/tasks/tasks.js';
import { recordPushers } from '../../broker/tasks/working-branches.js';
import { candidateView } from '../../broker/views/candidate-view.js';
import { changeFrom } from '../../git/landed-part.js';
import type { Merged } from '../../git/merge.js';
import { mergeWithRules } from '../../git/merging/merge-with-rules.js';
import { treeOf } from '../../git/refs.js';
import { secureCommits } from '../../git/secure-commits.js';
import { gitLines } from '../../git/start-git.js';
import { writeCommit } from '../../git/write-commit.js';
import { type CommitId, type DecisionId, shortCommit } from '../../protocol/ids.js';
import type { Output } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { refusalFor } from '../landing/obstacle.js';
import type { Repository } from '../repository/repository.js';
import { requestReview } from './request-review.js';

const MOST_CONFLICTS_KEPT = 100;

/** A revert or backport is merged from its own base. Branches are merged as git would, however many bases they have. */
async function mergeOrigin({ broker, project, gitDir }: Repository, origin: Origin, tip: CommitId): Promise<Merged> {
  const { kind, source, branch, base, commit, into } = origin;
  // No command is run for a change that nobody has reviewed yet, so a file to regenerate is a conflict here.
  const { merges = [] } = projectFor(broker, project, into);
  const rules = { tip, merges: merges.filter((rule) => rule.with === 'union') };
  const nothing = (message: string): Refusal =>
    new Refusal('nothing-to-land', message, { next: 'Nothing is left to do.' });
  if (base) {
    const child = await writeCommit(gitDir, { tree: await treeOf(gitDir, commit), parents: [base], message: kind });
    const merged = await mergeWithRules(gitDir, { base, commit: child }, tip, rules);
    if (!merged.clean || merged.tree !== merged.before) return merged;
    throw nothing(`${into} ${kind === 'revert' ? 'has nothing left of' : 'already has'} what ${source} changed.`);
  }
  const bases = (await gitLines(gitDir, ['merge-base', '--all', tip, commit], { answers: [1] })) as CommitId[];
  if (bases.includes(commit)) throw nothing(`${into} already has every commit of ${branch}.`);
  if (bases.length > 0) return mergeWithRules(gitDir, await changeFrom(gitDir, bases, commit), tip, rules);
  throw new Refusal('ambiguous-base', `${branch} shares no history with ${into}.`, {
    next: `Backport its tasks one by one: landgate backport TASK --into ${into}`,
  });
}

/** Asking again changes nothing, so it costs no approval and drops nobody's mending. */
function asItStands(broker: Broker, task: Task, { kind, branch }: Origin): Output<'request_review'> {
  const round = latestRound(broker, task);
  const later = `For what has landed on ${branch} since, ask again once ${task.id} has landed or is closed.`;
  const warning = {
    code: 'already-open',
    message: `${task.id} is already open for this ${kind}, and stays as it is.`,
    with: task.id,
    paths: [],
    next: kind === 'merge' ? later : `See where it stands: landgate task show ${task.id}`,
  };
  return { ...candidateView(task, round), reviewers: askedReviewers(broker, round.id), warnings: [warning] };
}

async function openToMend(
  repository: Repository,
  caller: () => Instance,
  input: Submission & { origin: Origin },
  conflicts: string[],
): Promise<Refusal> {
  const { broker, project } = repository;
  const { kind, source, branch, into } = input.origin;
  const { id } = await repository.withLock(() =>
    broker.atomically(() => {
      checkSubmission(broker, caller(), input);
      const task = openWrittenTask(
        broker,
        caller().name,
        project,
        input.origin,
        conflicts.slice(0, MOST_CONFLICTS_KEPT),
      );
      exercise(broker, caller(), useOf(input), { project, task: task.id });
      return task;
    }),
  );
  const obstacle = { code: 'merge-conflict', does: `conflicts with ${into} in`, paths: conflicts } as const;
  const { message, fields } = refusalFor(`The ${kind} of ${source ?? branch}`, obstacle);
  return new Refusal('merge-conflict', `${message} ${id} is open to mend it.`, {
    ...fields,
    task: id,
    next: howToMend(id),
  });
}

/** Writes a revert, a backport or a merge on the tip, and submits it as the caller's own. */
export async function submitWritten(
  repository: Repository,
  caller: () => Instance,
  origin: Origin,
  decision: DecisionId | undefined,
): Promise<Output<'request_review'>> {
  const { broker, project, gitDir } = repository;
  const { kind, source, into, message } = origin;
  const { name } = caller();
  // No such branch is written, but a later round is pushed under this name.
  const branch = `${name}/${kind}-${source ?? shortCommit(origin.commit)}-into-${into.replaceAll('/', '-')}`;
  const input = { project, branch, into, decision, origin, fetched: true };
  checkAuthority(broker, caller(), useOf(input));
  const open = openTaskOf(broker, project, origin);
  if (open?.candidate) return asItStands(broker, open, origin);

  const tip = tipOf(checkSubmission(broker, caller(), input).into);
  const { clean, tree, conflicts } = await mergeOrigin(repository, origin, tip);
  if (!clean) throw await openToMend(repository, caller, input, conflicts);

  const parents = kind === 'merge' ? [tip, origin.commit] : [tip];
  const author = origin.author ?? { name, email: `${name}@landgate.invalid` };
  const commit = await writeCommit(gitDir, { tree, parents, message, author });
  await repository.withLock((lock) => recordPushers(lock, name, [commit]));
  const submitted = await requestReview(repository, caller, input, commit);
  // Only now has it a ref.
  await secureCommits(gitDir, tip, [commit]);
  return submitted;
}
