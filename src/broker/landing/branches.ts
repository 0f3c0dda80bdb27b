import type { EventBody, EventIn, OwnFields } from '../../protocol/events/events.js';
import { type CommitId, SERVICE, type TaskId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Project } from '../settings/projects.js';
import type { Broker, Flag } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import type { Lock } from './lock.js';

/** What the record says of a protected branch. One that was never started has no tip. */
export interface Branch {
  project: string;
  branch: string;
  tip: CommitId | null;
  paused: Flag;
  drifted: Flag;
  redTip: Flag;
  epoch: number;
  movedSeq: number;
}

const UNSTARTED = { tip: null, drifted: 0, redTip: 0, epoch: 0, movedSeq: 0 } as const;

export function branchOf(broker: Broker, project: string, branch: string): Branch {
  const stored = broker.one<Branch>('SELECT * FROM branches WHERE project = ? AND branch = ?', project, branch);
  const pause = broker.one('SELECT 1 FROM pauses WHERE project = ? AND ? GLOB pattern', project, branch);
  return { project, branch, ...UNSTARTED, ...stored, paused: pause ? 1 : 0 };
}

/** Whether the task's branch has a pause that nobody has let it through. */
export function isPausedFor(broker: Broker, task: TaskId): boolean {
  const sql = `SELECT 1 FROM tasks JOIN pauses USING (project) WHERE id = ? AND "into" GLOB pattern
    AND NOT EXISTS (SELECT 1 FROM exemptions WHERE pause = pauses.seq AND task = tasks.id)`;
  return !!broker.one(sql, task);
}

export function notProtected({ name, protect }: Project, branch: string): Refusal {
  return new Refusal('not-protected', `${name} protects ${protect.join(', ')}, and not ${branch}.`);
}

export function saveBranch(broker: Broker, branch: Branch): Branch {
  const { project, branch: name, tip, drifted, redTip, epoch, movedSeq } = branch;
  const sql = 'INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?, ?, ?, ?)';
  broker.run(sql, project, name, tip, drifted, redTip, epoch, movedSeq);
  return branch;
}

export function branchEvent<Name extends EventIn<'branch'>>(
  broker: Broker,
  kind: Name,
  actor: string,
  of: Branch,
  body: OwnFields<Name, 'project' | 'branch'>,
): number {
  const { project, branch } = of;
  return appendEvent(broker, kind, actor, `${project}:${branch}`, { project, branch, ...body } as EventBody<Name>);
}

export function recordDrift({ broker }: Lock, branch: Branch, found: CommitId | null): Branch {
  return broker.atomically(() => {
    branchEvent(broker, 'branch.drifted', SERVICE, branch, { recorded: branch.tip, found });
    return saveBranch(broker, { ...branch, drifted: 1 });
  });
}
