import { randomUUID } from 'node:crypto';
import { queueOf } from '../../broker/landing/landings.js';
import type { Candidate } from '../../broker/tasks/candidates.js';
import { type Rules, rulesOf } from '../../git/merging/apply-rules.js';
import { mergeWithRules } from '../../git/merging/merge-with-rules.js';
import { treeOf } from '../../git/refs.js';
import { runGit } from '../../git/start-git.js';
import { writeCommit } from '../../git/write-commit.js';
import type { CandidateId, TreeId } from '../../protocol/ids.js';
import type { MergedCandidate } from '../landing/merge-candidate.js';
import type { Repository } from '../repository/repository.js';
import type { Submitted } from './find-base.js';

/** The author is waiting. The oldest tasks are compared, as those are the likeliest to land first. */
const COMPARED_TASKS = 10;

export interface OpenConflict {
  candidate: CandidateId;
  paths: string[];
}

/** The latest rounds of other open tasks that change one of the paths, and are not queued or stacked on this task. */
function overlapping(
  { broker, project }: Repository,
  { into, task, restored }: Submitted,
  paths: string[],
): Candidate[] {
  const sql = `SELECT candidates.* FROM tasks CROSS JOIN candidates ON candidates.id = tasks.candidate
    WHERE state = 'open' AND project = ? AND "into" = ? AND tasks.id NOT IN (SELECT value FROM json_each(?))
      AND NOT coalesce(stackedOn GLOB ? || '/*', 0)
      AND EXISTS (SELECT 1 FROM candidate_paths
        WHERE candidate_paths.candidate = candidates.id AND +path IN (SELECT value FROM json_each(?)))
    ORDER BY seq LIMIT ?`;
  const queued = queueOf(broker, project, into).map((landing) => landing.task);
  const passed = [...queued, task?.id, restored?.task].filter(Boolean);
  return broker.all(sql, project, into, passed, task?.id, paths, COMPARED_TASKS);
}

/** The conflicted paths of each merge, all from one git command. */
async function conflictsOf(gitDir: string, merges: { change: Candidate; onto: TreeId }[]): Promise<string[][]> {
  const lines = await Promise.all(
    merges.map(async ({ change, onto }) => {
      // As in mergeChange, a throwaway child of the base fixes the merge base.
      const ours = await writeCommit(gitDir, { tree: onto, parents: [change.base], message: randomUUID() });
      return `${ours} ${change.commit}\n`;
    }),
  );
  const args = ['merge-tree', '--stdin', '--name-only', '--no-messages'];
  const { stdout } = await runGit(gitDir, args, { input: lines.join('') });
  // Each answer is a status, a tree and the paths, and ends with an empty field.
  return stdout
    .toString()
    .split('\0\0')
    .map((answer) => answer.split('\0').slice(2));
}

/** Where other open tasks would conflict once this change has landed, and do not with the tip as it is. */
export async function openConflicts(
  repository: Repository,
  submitted: Submitted,
  { tree, paths }: MergedCandidate,
  rules: Rules,
): Promise<OpenConflict[]> {
  const { gitDir } = repository;
  const others = overlapping(repository, submitted, paths);
  if (others.length === 0) return [];
  const trees = [await treeOf(gitDir, submitted.tip), tree];
  const found = await conflictsOf(
    gitDir,
    others.flatMap((change) => trees.map((onto) => ({ change, onto }))),
  );
  const own = new Set(paths);
  const caused = others.map((_, n) => {
    const already = new Set(found[2 * n]);
    return [...new Set(found[2 * n + 1])].filter((path) => own.has(path) && !already.has(path));
  });
  const ruled = await rulesOf(gitDir, rules, [...new Set(caused.flat())]);
  const conflicts: OpenConflict[] = [];
  for (const [n, other] of others.entries()) {
    let left = caused[n] ?? [];
    if (left.some((path) => ruled.has(path))) {
      const onto = await writeCommit(gitDir, { tree, parents: [submitted.tip], message: 'forecast' });
      const unsettled = new Set((await mergeWithRules(gitDir, other, onto, rules)).conflicts);
      left = left.filter((path) => unsettled.has(path));
    }
    if (left.length > 0) conflicts.push({ candidate: other.id, paths: left });
  }
  return conflicts;
}
