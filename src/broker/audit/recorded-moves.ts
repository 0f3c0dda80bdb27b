import type { CommitId, LandingId, TaskId } from '../../protocol/ids.js';
import type { Arrival } from '../../protocol/operations/audit.js';
import type { TaskSummary } from '../../protocol/views.js';
import type { Broker } from '../store/broker.js';

/** A move of a protected branch, as the trail has it. */
export interface RecordedMove extends Pick<Arrival, 'branch' | 'how' | 'by' | 'at' | 'seq' | 'reason'> {
  /** Null if the branch was taken as missing. */
  commit: CommitId | null;
  landing: LandingId | null;
  task: TaskId | null;
  reconciledBy: string | null;
}

/** Oldest first, and without those of a removed project that had the same name. */
export function recordedMoves(broker: Broker, project: string): RecordedMove[] {
  const sql = `SELECT seq, at, actor AS "by", body ->> 'branch' AS branch, body ->> 'commit' AS "commit",
      body ->> 'reason' AS reason, body ->> 'task' AS task, body ->> 'reconciledBy' AS reconciledBy,
      iif(kind = 'landing.landed', subject, NULL) AS landing,
      iif(kind = 'branch.reconciled', 'accepted', substr(kind, instr(kind, '.') + 1)) AS how
    FROM events WHERE kind IN ('landing.landed', 'branch.adopted', 'branch.created', 'branch.reconciled')
      AND body ->> 'project' = ? AND body ->> 'choice' IS NOT 'restore'
      AND seq > (SELECT coalesce(max(seq), 0) FROM events WHERE kind = 'project.removed' AND subject = ?)
    ORDER BY seq`;
  return broker.all(sql, project, project);
}

interface BringingTask extends Pick<TaskSummary, 'task' | 'state'> {
  /** Of its latest round. */
  base: CommitId;
  head: CommitId;
}

/** The tasks of which any round brought the commit. */
export function tasksBringing(broker: Broker, project: string, commit: CommitId): BringingTask[] {
  const sql = `SELECT tasks.id AS task, state, base, candidates."commit" AS head
    FROM task_commits CROSS JOIN tasks ON tasks.id = task_commits.task CROSS JOIN candidates ON candidates.id = candidate
    WHERE task_commits."commit" = ? AND project = ? ORDER BY seq`;
  return broker.all(sql, commit, project);
}

export function pushersOf(broker: Broker, project: string, commit: CommitId): string[] {
  return broker.column('SELECT instance FROM pushers WHERE project = ? AND "commit" = ?', project, commit);
}
