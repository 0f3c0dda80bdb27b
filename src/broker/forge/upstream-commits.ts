import type { CommitId, TaskId } from '../../protocol/ids.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';
import type { Branch } from '../landing/branches.js';
import { projectFor } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import type { Candidate } from '../tasks/candidates.js';
import { mayLandInPart } from '../tasks/shared-commits.js';
import type { Task } from '../tasks/tasks.js';

type Aimed = Pick<Task, 'id' | 'project' | 'into'>;

/** Stands for the branch of a commit that no protected branch holds upstream, such as a pull request's. */
const NO_BRANCH = '';

/** The mark is on the commits, so it follows them into any task that brings them. */
export function recordUpstreamCommits(broker: Broker, project: string, commits: CommitId[], branch = NO_BRANCH): void {
  const sql = 'INSERT OR IGNORE INTO upstream_commits SELECT ?, value, ? FROM json_each(?)';
  broker.run(sql, project, branch, commits);
}

/** `commits` are all that upstream now has on the protected branch beyond its tip. */
export function recordDivergence(broker: Broker, project: string, branch: string, commits: CommitId[]): void {
  const sql = 'UPDATE OR REPLACE upstream_commits SET branch = ? WHERE project = ? AND branch = ?';
  broker.atomically(() => {
    broker.run(sql, NO_BRANCH, project, branch);
    recordUpstreamCommits(broker, project, commits, branch);
  });
}

function upstreamBranchesOf(broker: Broker, { id, project }: Aimed): string[] {
  const sql = `SELECT DISTINCT branch FROM
    (SELECT "commit" FROM task_commits WHERE task = ? UNION SELECT "commit" FROM candidates WHERE task = ?)
    CROSS JOIN upstream_commits USING ("commit") WHERE project = ?`;
  return broker.column(sql, id, id, project);
}

/** Whether one of the commits was pushed to the protected branch upstream. */
export function holdsDivergence(broker: Broker, { project, branch }: Branch, commits: CommitId[]): boolean {
  const sql = `SELECT 1 FROM upstream_commits
    WHERE project = ? AND branch = ? AND "commit" IN (SELECT value FROM json_each(?))`;
  return !!broker.one(sql, project, branch, commits);
}

/** Whether a round of the task brings a commit that was fetched from the forge, where anyone may have written it. */
export function bringsOutsideCode(broker: Broker, task: Aimed): boolean {
  return upstreamBranchesOf(broker, task).length > 0;
}

/** Whether it brings commits that were pushed to its own branch upstream. */
export function joinsUpstream(broker: Broker, task: Aimed): boolean {
  return upstreamBranchesOf(broker, task).includes(task.into);
}

/**
 * The mirror can move forward again only once upstream's own commits are in the branch's history. So a task that brings
 * them lands by merge in any project, and even if it changes no file. So does one that brings another protected branch's
 * commits: without their ancestry, the next merge of that branch would conflict.
 */
export function wayOfLanding(
  broker: Broker,
  task: Aimed,
): Pick<ProjectSettings, 'strategy' | 'merges'> & { joinsUpstream: boolean; mayLandInPart: boolean } {
  const upstream = joinsUpstream(broker, task);
  const sql = 'SELECT joins FROM tasks CROSS JOIN candidates ON candidates.id = tasks.candidate WHERE tasks.id = ?';
  const joinsBranch = !!broker.one<Pick<Candidate, 'joins'>>(sql, task.id)?.joins.length;
  const { strategy, merges } = projectFor(broker, task.project, task.into);
  return {
    strategy: upstream || joinsBranch ? 'merge' : strategy,
    merges,
    joinsUpstream: upstream,
    mayLandInPart: mayLandInPart(broker, task),
  };
}

export function openTaskBringing(broker: Broker, project: string, into: string, commit: CommitId): TaskId | undefined {
  const sql = `SELECT id FROM tasks WHERE state = 'open' AND project = ? AND "into" = ? AND (
    EXISTS (SELECT 1 FROM task_commits WHERE task = tasks.id AND "commit" = ?) OR
    EXISTS (SELECT 1 FROM candidates WHERE id = tasks.candidate AND "commit" = ?))`;
  return broker.column<TaskId>(sql, project, into, commit, commit)[0];
}
