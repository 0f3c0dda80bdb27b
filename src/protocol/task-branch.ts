import type { CandidateId, TaskId } from './ids.js';

/** A working branch whose name says what it is for: `coder/T-1`, or `coder/T-1.2` to go on from that round. */
export function taskBranch(instance: string, from: TaskId | CandidateId): string {
  return `${instance}/${from.replace('/', '.')}`;
}

export function taskNamedBy(instance: string, branch: string): TaskId | undefined {
  const [, owner, task] = /^(.+)\/(T-\d+)(?:\.\d+)?$/.exec(branch) ?? [];
  return owner === instance ? (task as TaskId) : undefined;
}
