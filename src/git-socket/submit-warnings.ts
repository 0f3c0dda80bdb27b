import { candidateById, pathsOf } from '../broker/candidates.js';
import { queueOf } from '../broker/landings.js';
import { taskById } from '../broker/tasks.js';
import { changedInTrees } from '../git/changed-paths.js';
import { type Change, mergeChange } from '../git/merge.js';
import { writeCommit } from '../git/write-commit.js';
import { type CandidateId, type CommitId, type TaskId, taskOf } from '../protocol/ids.js';
import type { Output } from '../protocol/operations.js';
import { namePaths } from './landing-commit.js';
import type { Repository } from './repository.js';

export type Warning = Output<'request_review'>['warnings'][number];

/** Each comparison is two merges, and the author is waiting. */
const COMPARED_LANDINGS = 10;

export interface Forecast {
  /** What would change on the tip as it is now. */
  paths: string[];
  warnings: Warning[];
}

function conflictWarning(other: string, paths: string[]): Warning {
  return { code: 'merge-conflict', message: `It conflicts with ${other} in ${namePaths(paths)}.`, with: other, paths };
}

/** Merges the change onto the tip, and then each queued landing that touches the same files onto that. */
export async function forecast(
  { broker, project, gitDir }: Repository,
  change: Change,
  { branch, tip }: { branch: string; tip: CommitId },
  task: TaskId | undefined,
  stackedOn: CandidateId | null,
): Promise<Forecast> {
  const under = stackedOn && taskOf(stackedOn);
  // Without the work under it, a stacked change would seem to conflict with the tip.
  if (under && taskById(broker, under).state === 'open') return { paths: [], warnings: [] };
  const merged = await mergeChange(gitDir, change, tip);
  const { paths, gitlink } = await changedInTrees(gitDir, merged.before, merged.tree);
  if (!merged.clean) return { paths: [], warnings: [conflictWarning(branch, merged.conflicts)] };

  const warnings: Warning[] = [];
  if (gitlink !== undefined) {
    warnings.push({
      code: 'submodule-refused',
      message: `It cannot land with the submodule at ${gitlink}.`,
      with: branch,
      paths: [gitlink],
    });
  }
  const own = new Set(paths);
  const overlapping = queueOf(broker, project, branch)
    .filter((landing) => landing.task !== task && pathsOf(broker, landing.candidate).some((path) => own.has(path)))
    .slice(0, COMPARED_LANDINGS);
  if (overlapping.length === 0) return { paths, warnings };
  const landed = await writeCommit(gitDir, { tree: merged.tree, parents: [tip], message: 'forecast' });
  for (const { candidate } of overlapping) {
    const conflicts = (await mergeChange(gitDir, candidateById(broker, candidate), landed)).conflicts.filter((path) =>
      own.has(path),
    );
    if (conflicts.length > 0) warnings.push(conflictWarning(candidate, conflicts));
  }
  return { paths, warnings };
}
