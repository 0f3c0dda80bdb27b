import { type TaskId, taskOf } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { isProtected } from '../../protocol/protected-branch.js';
import { Refusal } from '../../protocol/refusal.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { candidateById } from '../tasks/candidates.js';
import { taskEvent } from '../tasks/change-task.js';
import { openTaskById } from '../tasks/open-tasks.js';
import { taskById } from '../tasks/tasks.js';
import { isPausedFor, notProtected } from './branches.js';
import type { QueuedLanding } from './landings.js';
import type { Lock } from './lock.js';
import { protectedBranches } from './protected-branches.js';

/** A stop to landing on a branch, or on every branch that matches a pattern, those made later too. */
interface Pause {
  seq: number;
  project: string;
  pattern: string;
  pausedBy: string;
  reason: string | null;
  at: string;
}

/** The pauses that cover a branch, oldest first. */
export function pausesOf(broker: Broker, project: string, branch: string): Pause[] {
  return broker.all('SELECT * FROM pauses WHERE project = ? AND ? GLOB pattern ORDER BY seq', project, branch);
}

/** The open tasks for the branch that may land during the pause. */
export function exemptionsFrom(
  broker: Broker,
  { seq }: Pause,
  branch: string,
): { task: TaskId; by: string; reason: string }[] {
  const sql = `SELECT task, exemptedBy AS "by", reason FROM exemptions CROSS JOIN tasks ON tasks.id = task
    WHERE pause = ? AND "into" = ? AND state = 'open' ORDER BY tasks.seq`;
  return broker.all(sql, seq, branch);
}

/** The protected branches that the pattern covers now. */
export function branchesMatching(broker: Broker, project: string, pattern: string): string[] {
  const names = protectedBranches(broker, projectNamed(broker, project)).map(({ branch }) => branch);
  return names.filter((branch) => isProtected({ protect: [pattern] }, branch));
}

function requireProtected({ broker, project: name }: Lock, pattern: string): void {
  const project = projectNamed(broker, name);
  const covers = branchesMatching(broker, name, pattern).length > 0;
  if (!covers && !isProtected(project, pattern)) throw notProtected(project, pattern);
}

/** With another reason it is a new pause, from which no task is exempt yet. */
export function pauseBranches(lock: Lock, actor: string, pattern: string, reason?: string): void {
  const { broker, project } = lock;
  requireProtected(lock, pattern);
  const same = pausesOf(broker, project, pattern).find((pause) => pause.pattern === pattern);
  if (same && same.reason === (reason ?? same.reason)) return;
  broker.atomically(() => {
    if (same) broker.run('DELETE FROM pauses WHERE seq = ?', same.seq);
    broker.insert<Pause>('pauses', { project, pattern, pausedBy: actor, reason, at: now() });
    appendEvent(broker, 'branch.paused', actor, `${project}:${pattern}`, { project, branch: pattern, reason });
  });
}

/** Ends each pause that lies within the pattern. A wider one is never ended, nor cut into, by a narrower. */
export function resumeBranches(lock: Lock, actor: string, pattern: string): void {
  const { broker, project } = lock;
  const ended = broker.all<Pause>('SELECT * FROM pauses WHERE project = ? AND pattern GLOB ?', project, pattern);
  if (ended.length === 0) {
    requireProtected(lock, pattern);
    const [wider] = pausesOf(broker, project, pattern);
    if (!wider) return;
    throw new Refusal('invalid-request', `${pattern} is paused as a part of ${wider.pattern}.`, {
      next: `Resume that pattern, or let one task through: landgate branch exempt TASK --reason TEXT`,
    });
  }
  broker.atomically(() => {
    for (const { seq, pattern: branch } of ended) {
      broker.run('DELETE FROM pauses WHERE seq = ?', seq);
      appendEvent(broker, 'branch.resumed', actor, `${project}:${branch}`, { project, branch });
    }
  });
}

/** Lets a task through the pauses that its branch has now. A later pause stops it again. */
export function exemptTask({ broker }: Lock, person: string, { task: id, reason }: Input<'exempt_task'>): void {
  const task = openTaskById(broker, id);
  const pauses = pausesOf(broker, task.project, task.into);
  if (pauses.length === 0) {
    throw new Refusal('invalid-request', `${task.into} of ${task.project} is not paused.`, {
      next: `See what it waits for: landgate task show ${id}`,
    });
  }
  const stackedOn = task.candidate && candidateById(broker, task.candidate).stackedOn;
  const under = stackedOn && taskById(broker, taskOf(stackedOn));
  if (under?.state === 'open' && isPausedFor(broker, under.id)) {
    throw new Refusal('base-not-landed', `${id} is built on ${under.id}, which the pause keeps from landing.`, {
      next: `Let that through first: landgate branch exempt ${under.id} --reason TEXT`,
    });
  }
  if (!isPausedFor(broker, id)) return;
  broker.atomically(() => {
    for (const { seq } of pauses)
      broker.run('INSERT OR IGNORE INTO exemptions VALUES (?, ?, ?, ?)', seq, id, person, reason);
    taskEvent(broker, 'task.exempted', person, task, { patterns: pauses.map(({ pattern }) => pattern), reason });
  });
}

/** The part of a paused branch's queue that moves: exempt landings, unless they are stacked on one that must wait. */
export function exemptLandings(broker: Broker, queue: QueuedLanding[]): QueuedLanding[] {
  const waiting = new Set<TaskId>();
  for (const { task, stackedOn } of queue)
    if (isPausedFor(broker, task) || (stackedOn && waiting.has(taskOf(stackedOn)))) waiting.add(task);
  return queue.filter(({ task }) => !waiting.has(task));
}
