import { latestVerdicts } from '../../broker/reviews/verdicts.js';
import { projectFor } from '../../broker/settings/projects.js';
import type { Candidate } from '../../broker/tasks/candidates.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { changedInTrees } from '../../git/changed-paths.js';
import { mergeWithRules } from '../../git/merging/merge-with-rules.js';
import { isAncestor, treeOf } from '../../git/refs.js';
import { touches } from '../../protocol/globs.js';
import type { CommitId, TreeId } from '../../protocol/ids.js';
import { DEADLINES } from '../../protocol/limits.js';
import type { CombinedFile } from '../../protocol/merges.js';
import { commitToRegenerate, keyOf, type Regeneration, regenerate } from '../landing/regenerate.js';
import { isReviewed } from '../queue/plan-candidate-run.js';
import type { Repository } from '../repository/repository.js';
import type { Submitted } from './find-base.js';

/** What a regeneration gave, if anything, by its key. */
export type Regenerated = Map<string, TreeId | undefined>;

/**
 * If the previous round, merged onto the new base by the project's rules, gives exactly the submitted tree: the files that
 * the rules made. Where only a command can tell, the answer is the regeneration to make first, unless some have been made.
 */
export async function sameChangeWith(
  { broker, project, gitDir }: Repository,
  { commit, into, tip }: Submitted,
  { previous, base, regenerated }: { previous: Candidate; base: CommitId; regenerated?: Regenerated },
): Promise<CombinedFile[] | false | Regeneration> {
  const { merges = [] } = projectFor(broker, project, into);
  const submitted = await treeOf(gitDir, commit);
  const { clean, tree, combined, regenerate: rules } = await mergeWithRules(gitDir, previous, base, { merges, tip });
  if (!clean || rules.length === 0) return clean && tree === submitted && combined;

  const conflicts = combined.filter((file) => file.with === 'regenerate').map(({ path }) => path);
  const wanted = { candidate: previous.id, into, onto: base, tree, rules, conflicts };
  if (regenerated) return regenerated.get(keyOf(wanted)) === submitted && combined;
  const { paths } = await changedInTrees(gitDir, tree, submitted);
  const couldBe = paths.every((path) => rules.some((rule) => touches([path], rule.paths)));
  const hasApproval = latestVerdicts(broker, previous.task).some(
    ({ verdict, candidate }) => verdict === 'approve' && candidate === previous.id,
  );
  if (!couldBe || !hasApproval || !isReviewed(broker, taskById(broker, previous.task), previous)) return false;
  // A base that has not landed is another task's code, which nobody need have reviewed.
  return (await isAncestor(gitDir, base, tip)) && wanted;
}

/** Its caller is waiting, so a command that takes long carries no approval. */
export async function regenerateToCompare(repository: Repository, wanted: Regeneration): Promise<Regenerated> {
  const commit = await commitToRegenerate(repository.gitDir, wanted);
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), DEADLINES.regenerateAtSubmit * 1000);
  const result = await regenerate(repository, wanted, commit, limit.signal).finally(() => clearTimeout(timer));
  return new Map([[keyOf(wanted), typeof result === 'string' ? result : undefined]]);
}
