import type { EventBody, EventIn, OwnFields } from '../../protocol/events/events.js';
import { type CommitId, SERVICE, type TaskId } from '../../protocol/ids.js';
import { isProtected } from '../../protocol/protected-branch.js';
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

export type TipCause = 'adopted' | 'created' | 'landed' | 'accepted';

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

export function protectedBranches(broker: Broker, project: Project): Branch[] {
  const recorded = broker.column<string>('SELECT branch FROM branches WHERE project = ? ORDER BY branch', project.name);
  const named = project.protect.filter((pattern) => !pattern.includes('*'));
  return [...new Set([...named, ...recorded])]
    .filter((branch) => isProtected(project, branch))
    .map((branch) => branchOf(broker, project.name, branch));
}

export function notProtected({ name, protect }: Project, branch: string): Refusal {
  return new Refusal('not-protected', `${name} protects ${protect.join(', ')}, and not ${branch}.`);
}

export function protectedBranch(broker: Broker, project: Project, branch: string): Branch {
  if (!isProtected(project, branch)) throw notProtected(project, branch);
  return branchOf(broker, project.name, branch);
}

export function tipOf({ project, branch, tip }: Branch): CommitId {
  if (tip) return tip;
  throw new Refusal('not-found', `${branch} of ${project} has not been started.`, {
    next: `A person runs: landgate branch create ${project} ${branch} COMMIT`,
  });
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

/** Records where the branch now is. `seq` is the event that explains the move. */
export function moveTip({ broker }: Lock, branch: Branch, tip: CommitId | null, cause: TipCause, seq: number): void {
  const epoch = branch.epoch + (cause === 'landed' ? 0 : 1);
  saveBranch(broker, { ...branch, tip, redTip: 0, epoch, movedSeq: seq });
  if (tip) broker.insert('tips', { project: branch.project, branch: branch.branch, commit: tip, cause });
}

/** Takes a branch that has just become protected as it is. */
export function adoptBranch(lock: Lock, actor: string, branch: Branch, tip: CommitId | null): void {
  if (branch.tip === tip) return;
  const seq = branchEvent(lock.broker, 'branch.adopted', actor, branch, { commit: tip });
  moveTip(lock, { ...branch, drifted: 0 }, tip, 'adopted', seq);
}

export function recordDrift({ broker }: Lock, branch: Branch, found: CommitId | null): Branch {
  return broker.atomically(() => {
    branchEvent(broker, 'branch.drifted', SERVICE, branch, { recorded: branch.tip, found });
    return saveBranch(broker, { ...branch, drifted: 1 });
  });
}

export function hasBeenTip(broker: Broker, project: string, commit: CommitId): boolean {
  return !!broker.one('SELECT 1 FROM tips WHERE project = ? AND "commit" = ?', project, commit);
}

/** Whether a protected branch may be started at this commit. */
export function mayStartAt(broker: Broker, project: string, commit: CommitId): boolean {
  const hasHadTip = broker.one('SELECT 1 FROM tips WHERE project = ? LIMIT 1', project);
  return !hasHadTip || hasBeenTip(broker, project, commit);
}
