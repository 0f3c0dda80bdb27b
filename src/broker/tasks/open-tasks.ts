import type { Broker } from '../store/broker.js';
import { type Task, taskById, taskClosed } from './tasks.js';

export function openTaskById(broker: Broker, id: string): Task {
  const task = taskById(broker, id);
  if (task.state !== 'open') throw taskClosed(task);
  return task;
}

export function openTasks(broker: Broker, project?: string): Task[] {
  const sql = "SELECT * FROM tasks WHERE state = 'open' AND project = coalesce(?, project) ORDER BY seq";
  return broker.all<Task>(sql, project).filter((task) => broker.business.projects.has(task.project));
}
