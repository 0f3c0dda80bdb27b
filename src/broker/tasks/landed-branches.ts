import { branchRef, type CommitId, SERVICE } from '../../protocol/ids.js';
import { isProtected } from '../../protocol/protected-branch.js';
import type { Lock } from '../landing/lock.js';
import { projectNamed } from '../settings/projects.js';
import { isOrWillBeProtected } from '../settings/protection.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { releaseBranches } from './working-branches.js';

/** A working branch, and the commit of it that landed. */
interface LandedBranch {
  branch: string;
  commit: CommitId;
}

/** Where in the trail a starting service begins to look. It leaves alone what landed over an hour before. */
export function pruningStart(broker: Broker, project: string): number {
  const sql = `SELECT max(
    coalesce((SELECT max(seq) FROM events WHERE kind = 'branch.pruned' AND body ->> 'project' = ?), 0),
    coalesce((SELECT max(endedSeq) FROM landings WHERE project = ? AND endedAt < ?), 0))`;
  return broker.column<number>(sql, project, project, new Date(Date.now() - 3_600_000).toISOString())[0] ?? 0;
}

/** The branches of the work that landed after event `since`, apart from those that the record says must stay. */
export function landedBranches(broker: Broker, project: string, since: number): LandedBranch[] {
  const sql = `SELECT DISTINCT tasks.branch, candidates."commit"
    FROM events CROSS JOIN landings ON landings.id = subject
      CROSS JOIN tasks ON tasks.id = landings.task CROSS JOIN candidates ON candidates.id = landings.candidate
    WHERE kind = 'landing.landed' AND events.seq > ? AND landings.project = ? AND pinned AND NOT EXISTS (
      SELECT 1 FROM tasks AS other WHERE other.state = 'open' AND other.project = tasks.project AND other.branch = tasks.branch)`;
  const { keepBranches = [] } = projectNamed(broker, project);
  return broker
    .all<LandedBranch>(sql, since, project)
    .filter(
      ({ branch }) => !isOrWillBeProtected(broker, project, branch) && !isProtected({ protect: keepBranches }, branch),
    );
}

export function recordPruned({ broker, project }: Lock, pruned: LandedBranch[]): void {
  broker.atomically(() => {
    for (const { branch, commit } of pruned) {
      releaseBranches(broker, project, [branch]);
      appendEvent(broker, 'branch.pruned', SERVICE, `${project}:${branch}`, { project, branch, commit });
    }
  });
}

/** Where the branch was when it was pruned, unless someone has pushed that name or removed the project since. */
export function prunedAt(broker: Broker, project: string, branch: string): CommitId | undefined {
  const sql = `SELECT iif(kind = 'branch.pruned', body ->> 'commit', NULL) FROM event_subjects CROSS JOIN events USING (seq)
    WHERE event_subjects.subject = ? AND (kind = 'branch.pruned' OR (kind = 'action.allowed' AND body ->> 'ref' = ?))
      AND seq > (SELECT coalesce(max(seq), 0) FROM events WHERE kind = 'project.removed' AND events.subject = ?)
    ORDER BY event_subjects.seq DESC LIMIT 1`;
  return broker.column<CommitId | null>(sql, `${project}:${branch}`, branchRef(branch), project)[0] ?? undefined;
}
