import { MERGE } from '../../protocol/actions.js';
import { seenBy } from '../authority/belongings.js';
import type { Broker } from '../store/broker.js';

/** The ids of what may yet come back to an instance: its open tasks, its open decisions, and merges that it has to land. */
export function inFlightOf(broker: Broker, instance: string): string[] {
  const tasks =
    "SELECT id FROM tasks WHERE state = 'open' AND assignee = ? AND sees(assignee, project, NULL) ORDER BY seq";
  const decisions = `SELECT id FROM decisions WHERE state IN ('open', 'approved') AND raisedBy = ?
    AND (state = 'open' OR action = ?) AND ${seenBy('raisedBy', 'decisions.id')} ORDER BY seq`;
  return [...broker.column<string>(tasks, instance), ...broker.column<string>(decisions, instance, MERGE)];
}
