import { ACTIONS } from '../../protocol/actions.js';
import type { LandingId, TaskId, TokenId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { liveAgentRuns } from '../agents/agent-runs.js';
import { stopAgentRun } from '../agents/end-agent-run.js';
import { revokeToken } from '../authority/tokens.js';
import type { Decision } from '../decisions/decisions.js';
import { voidDecision } from '../decisions/void-decision.js';
import type { GateRun } from '../gates/gate-runs.js';
import { CANCELLED, endGateRun } from '../gates/record-gate-run.js';
import type { Lock } from '../landing/lock.js';
import { refuseLanding } from '../landing/refuse-landing.js';
import { notify } from '../messages/messages.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { taskEvent, updateTask } from '../tasks/change-task.js';
import { authorsOf, type Task, taskById } from '../tasks/tasks.js';

interface Removal {
  person: string;
  reason: string | undefined;
}

/** How many projects of this name have been removed. */
export function removalsOf(broker: Broker, project: string): number {
  return broker.column("SELECT seq FROM events WHERE kind = 'project.removed' AND subject = ?", project).length;
}

/** What the project is called once it is removed. No project can be given such a name. */
export function keptName(broker: Broker, project: string): string {
  return `${project}~${removalsOf(broker, project) + 1}`;
}

function concerns(broker: Broker, { task, action, target, project: cited }: Decision, project: string): boolean {
  if (task) return taskById(broker, task).project === project;
  return cited === project || (ACTIONS[action].target.startsWith('PROJECT') && target.split(':')[0] === project);
}

/** Ends all that is open in a project that has left the business file, and tells those who had a part. Gives the tasks. */
export function endOpenWork(lock: Lock, { person, reason: given }: Removal): TaskId[] {
  const { broker, project } = lock;
  const reason = `${person} removed the project ${project}${given ? `: ${given}` : '.'}`;
  return broker.atomically(() => {
    const refusal = new Refusal('not-protected', reason, { next: 'Nothing is left to do.' });
    for (const id of broker.column<LandingId>(
      'SELECT id FROM landings WHERE project = ? AND endedSeq IS NULL',
      project,
    ))
      refuseLanding(lock, id, refusal, person);

    const tasks = broker.all<Task>("SELECT * FROM tasks WHERE state = 'open' AND project = ? ORDER BY seq", project);
    for (const task of tasks) {
      updateTask(broker, task, { state: 'closed', closeReason: reason, endedAt: now() });
      taskEvent(broker, 'task.closed', person, task, { reason });
      const told = [...authorsOf(broker, task), task.assignee ?? person].filter((name) => name !== person);
      notify(broker, told, 'RESULT', `${task.id} is closed: ${reason}`, { task: task.id });
    }

    for (const decision of broker.all<Decision>("SELECT * FROM decisions WHERE state IN ('open', 'approved')"))
      if (concerns(broker, decision, project))
        voidDecision(broker, decision, decision.task ? 'task-closed' : 'decision-not-approved', reason);
    for (const run of liveAgentRuns(broker))
      if (run.project === project) stopAgentRun(broker, person, run.id, { state: 'ended', reason });
    for (const key of broker.column<TokenId>('SELECT id FROM tokens WHERE project = ? AND revokedAt IS NULL', project))
      revokeToken(broker, person, key);
    return tasks.map(({ id }) => id);
  });
}

/** A decision's `project` is only what it cited, and a spent decision never changes. */
const TABLES_BY_PROJECT = `SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
  WHERE tables.type = 'table' AND columns.name = 'project' AND tables.name != 'decisions'`;

/**
 * Frees the name. Every row of the project, in whichever table, moves to its kept name, where no query about a new
 * project finds it. No gate run of the project may be under way.
 */
export function retireRecord({ broker, project }: Lock, { person, reason }: Removal): void {
  broker.atomically(() => {
    for (const run of broker.all<GateRun>('SELECT * FROM gate_runs WHERE project = ? AND endedAt IS NULL', project))
      endGateRun(broker, run, CANCELLED);
    const keptAs = keptName(broker, project);
    for (const table of broker.column<string>(TABLES_BY_PROJECT))
      broker.run(`UPDATE ${table} SET project = ? WHERE project = ?`, keptAs, project);
    broker.run('DELETE FROM projects WHERE name = ?', project);
    appendEvent(broker, 'project.removed', person, project, { keptAs, reason });
  });
}
