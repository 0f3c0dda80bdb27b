import type { Broker } from '../broker/store/broker.js';

/** The project that an operation's parsed input is about, if any. */
export function projectOf(broker: Broker, input: unknown): string | undefined {
  const { project, task, candidate, target, landing, decision, thread } = input as Record<string, unknown>;
  if (typeof project === 'string') return project;
  // A candidate's id begins with its task's.
  const find = (sql: string, id: unknown): string | undefined =>
    typeof id === 'string' ? broker.column<string>(sql, id.split('/')[0])[0] : undefined;
  return (
    find('SELECT project FROM tasks WHERE id = ?', task ?? candidate ?? target) ??
    find('SELECT project FROM landings WHERE id = ?', landing) ??
    find('SELECT project FROM threads JOIN tasks ON tasks.id = task WHERE threads.id = ?', thread) ??
    find('SELECT tasks.project FROM decisions JOIN tasks ON tasks.id = decisions.task WHERE decisions.id = ?', decision)
  );
}
