import type { CommitId, TaskId } from '../../protocol/ids.js';
import type { Broker } from '../store/broker.js';
import type { Candidate } from './candidates.js';

/**
 * Whether a commit of the task, or one of those `submitted` for it, could reach the branch without it: another task
 * brings it too, or a person has moved the branch. For most tasks the answer is no, and git need not be asked.
 */
export function mayLandInPart(
  broker: Broker,
  { id, project, into }: { id: TaskId | undefined; project: string; into: string },
  submitted: CommitId[] = [],
): boolean {
  const shared = `SELECT 1 FROM (SELECT "commit" FROM task_commits WHERE task = ? UNION SELECT value FROM json_each(?))
    CROSS JOIN task_commits AS others USING ("commit") CROSS JOIN tasks ON tasks.id = others.task
    WHERE tasks.id IS NOT ? AND project = ? AND "into" = ? AND state != 'closed'`;
  const moved = `SELECT 1 FROM candidates CROSS JOIN branches
    WHERE task = ? AND project = ? AND branch = ? AND candidates.epoch != branches.epoch`;
  return !!(broker.one(shared, id, submitted, id, project, into) || broker.one(moved, id, project, into));
}

export interface LatestRound extends Candidate {
  /** The commit that its task landed as. */
  landedAs: CommitId | null;
}

/** The latest rounds, at any of these commits, of the branch's open and landed tasks. */
export function latestRoundsAt(broker: Broker, project: string, into: string, commits: CommitId[]): LatestRound[] {
  const sql = `SELECT candidates.*, tasks."commit" AS landedAs
    FROM candidates CROSS JOIN tasks ON tasks.id = candidates.task AND tasks.candidate = candidates.id
    WHERE candidates."commit" IN (SELECT value FROM json_each(?)) AND project = ? AND "into" = ? AND state != 'closed'`;
  return broker.all(sql, commits, project, into);
}
