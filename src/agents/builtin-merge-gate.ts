import { latestMergeDecision } from '../broker/decisions/live-decisions.js';
import type { Broker } from '../broker/store/broker.js';
import { type Task, taskById } from '../broker/tasks/tasks.js';
import { progressOf } from '../broker/views/task-progress.js';
import { MERGE } from '../protocol/actions.js';
import { type Call, Refusal } from '../protocol/client.js';
import type { TaskId } from '../protocol/ids.js';

/** The tasks that may wait on the lander: a cheap first cut, since this runs after every event. */
export function tasksNear(broker: Broker, lander: string): TaskId[] {
  const sql = `SELECT tasks.id FROM tasks JOIN candidates ON candidates.id = tasks.candidate
    LEFT JOIN decisions ON decisions.candidate = candidates.id AND decisions.state IN ('open', 'approved')
    WHERE tasks.state = 'open' AND (decisions.id IS NULL AND askedLander = ? OR decisions.state = 'approved'
      AND raisedBy = ? AND NOT EXISTS (SELECT 1 FROM landings WHERE decision = decisions.id AND state != 'refused'))
    ORDER BY decisions.resolvedAt, tasks.seq`;
  return broker.column(sql, lander, lander);
}

export function stepDue(broker: Broker, lander: string, id: TaskId): 'raise' | 'land' | undefined {
  const task = taskById(broker, id);
  if (!broker.business.projects.has(task.project)) return undefined;
  const { stage, waitingOn } = progressOf(broker, task);
  return (stage === 'raise' || stage === 'land') && waitingOn.includes(lander) ? stage : undefined;
}

async function raise(call: Call, { project, candidate, into, title }: Task): Promise<void> {
  const { spec_path, spec_commit, confirmed } = await call('read_spec', { project });
  const citation = confirmed && spec_commit ? { project, spec_path, spec_commit } : undefined;
  const uncited = spec_commit && !confirmed ? '\nNo spec is cited, because none is confirmed.' : '';
  await call('raise_decision', {
    action: MERGE,
    target: String(candidate),
    domain: 'technical',
    question: `Land ${candidate} on ${into} of ${project}? ${title}${uncited}`,
    options: [
      { key: 'yes', label: 'Land it' },
      { key: 'no', label: 'Do not land it' },
    ],
    recommendation: 'yes',
    ...citation,
  });
}

/** Raises or lands, if the task waits on the lander for that. */
export async function carry(broker: Broker, call: Call, lander: string, id: TaskId): Promise<void> {
  const step = stepDue(broker, lander, id);
  const task = taskById(broker, id);
  if (step === 'land') {
    await call('land_work', { task: id, decision: latestMergeDecision(broker, id, task.candidate)?.id });
  } else if (step === 'raise') {
    await raise(call, task).catch((error: unknown) => {
      if (error instanceof Refusal && ['stale-spec', 'spec-unconfirmed'].includes(error.code)) return raise(call, task);
      throw error;
    });
  }
}
