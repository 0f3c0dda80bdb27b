import type { CommitId } from '../../protocol/ids.js';
import type { Lock } from '../landing/lock.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';

export function ownerOf(broker: Broker, project: string, branch: string): string | undefined {
  return broker.column<string>('SELECT owner FROM branch_owners WHERE project = ? AND branch = ?', project, branch)[0];
}

export function ownedBranches(broker: Broker, project: string): string[] {
  return broker.column('SELECT branch FROM branch_owners WHERE project = ?', project);
}

export function setOwner({ broker, project }: Lock, branch: string, owner: string): void {
  broker.run('INSERT OR REPLACE INTO branch_owners VALUES (?, ?, ?)', project, branch, owner);
}

export function transferBranch(lock: Lock, actor: string, branch: string, owner: string): void {
  const { broker, project } = lock;
  broker.atomically(() => {
    const from = ownerOf(broker, project, branch);
    setOwner(lock, branch, owner);
    appendEvent(broker, 'branch.transferred', actor, `${project}:${branch}`, { project, branch, from, to: owner });
  });
}

/** Frees the names of branches that do not exist. */
export function releaseBranches(broker: Broker, project: string, branches: string[]): void {
  const sql = 'DELETE FROM branch_owners WHERE project = ? AND branch IN (SELECT value FROM json_each(?))';
  if (branches.length > 0) broker.run(sql, project, branches);
}

/** A pusher is an author of every task that brings one of these commits, now or later. */
export function recordPushers({ broker, project }: Lock, instance: string, commits: CommitId[]): void {
  broker.run('INSERT OR IGNORE INTO pushers SELECT ?, value, ? FROM json_each(?)', project, instance, commits);
}
