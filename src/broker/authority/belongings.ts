import type { Broker } from '../store/broker.js';
import { type Belonging, maySeeMatter, type Viewer } from './sight.js';

/** Triggers keep this for each id. A candidate goes by its task. */
export function belongingOf(broker: Broker, id: string): Belonging | undefined {
  return broker.one('SELECT project, author FROM belongings WHERE id = ?', id.split('/')[0]);
}

export function maySeeId(broker: Broker, viewer: Viewer, id: string): boolean {
  if (!viewer.projects) return true;
  const belonging = belongingOf(broker, id);
  return !!belonging && maySeeMatter(broker.business, viewer, belonging);
}

/**
 * A condition for a query that lists things: whether an instance may see the thing with that id, if there is one. Both
 * arguments are SQL. `sees` is `maySeeMatter`, which the broker gives to SQLite.
 */
export function seenBy(instance: string, id: string): string {
  return `coalesce((SELECT sees(${instance}, project, author) FROM belongings WHERE belongings.id = ${id}), 1)`;
}
