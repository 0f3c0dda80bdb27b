import { taskOf } from '../../protocol/ids.js';
import type { Output } from '../../protocol/operations/operations.js';
import type { Branch } from '../landing/branches.js';
import type { Landing } from '../landing/landings.js';
import type { Broker } from '../store/broker.js';
import type { Candidate } from '../tasks/candidates.js';
import type { Task } from '../tasks/tasks.js';
import { landingView } from './landing-view.js';
import { latestAct } from './task-hindrances.js';

type QueuedBranch = Output<'show_queue'>['projects'][number]['branches'][number];

const DAY_MS = 86_400_000;
const LOOKED_AT = 200;
const KEPT = { landed: 3, refused: 10 };

/** The landings that ended in the last day, newest first. Each kind has its own room, so that none pushes a refusal out. */
export function justLeft(broker: Broker, { project, branch }: Branch): QueuedBranch['left'] {
  const sql = `SELECT landings.*, title FROM landings CROSS JOIN tasks ON tasks.id = task
    WHERE landings.project = ? AND landings.branch = ? AND endedSeq NOT NULL ORDER BY endedSeq DESC LIMIT ?`;
  const room = { ...KEPT };
  return broker
    .all<Landing & { title: string }>(sql, project, branch, LOOKED_AT)
    .filter(
      ({ endedAt, refusal }) =>
        Date.now() - Date.parse(String(endedAt)) < DAY_MS && room[refusal ? 'refused' : 'landed']-- > 0,
    )
    .map(({ title, ...landing }) => ({ ...landingView(landing), title }));
}

/** The branch's tasks that are on hold, each with those that are stacked on it and so wait with it. */
export function heldTasks(broker: Broker, { project, branch }: Branch): QueuedBranch['held'] {
  const sql = `SELECT tasks.id, title, held, stackedOn FROM tasks LEFT JOIN candidates ON candidates.id = tasks.candidate
    WHERE state = 'open' AND project = ? AND "into" = ? AND (held OR stackedOn NOT NULL) ORDER BY tasks.seq`;
  const tasks = broker.all<Pick<Task, 'id' | 'title' | 'held'> & Pick<Candidate, 'stackedOn'>>(sql, project, branch);
  return tasks
    .filter(({ held }) => held)
    .map((base) => {
      const stack = new Set([base]);
      for (const under of stack)
        for (const task of tasks) if (task.stackedOn && taskOf(task.stackedOn) === under.id) stack.add(task);
      const { actor: by, reason } = latestAct(broker, 'task.held', base.id);
      const above = [...stack].slice(1).map(({ id, title }) => ({ task: id, title }));
      return { task: base.id, title: base.title, by, reason, above };
    });
}
