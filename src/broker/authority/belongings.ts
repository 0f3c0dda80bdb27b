import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { seesWhatWasSeen } from './former-sight.js';
import { type Belonging, maySeeMatter } from './sight.js';

/** SQL: when a thing that has an author began. */
const BEGAN = `iif(author IS NULL, NULL, coalesce((SELECT startedAt FROM runs AS began WHERE began.id = belongings.id),
  (SELECT raisedAt FROM decisions AS began WHERE began.id = belongings.id)))`;

type Dated = Belonging & { at: string | null };

/** Triggers keep this for each id. A candidate goes by its task. */
export function belongingOf(broker: Broker, id: string): Dated | undefined {
  return broker.one(`SELECT project, author, ${BEGAN} AS at FROM belongings WHERE id = ?`, id.split('/')[0]);
}

export function maySeeStored(broker: Broker, viewer: Instance, thing: Dated): boolean {
  return maySeeMatter(broker.business, viewer, thing) && seesWhatWasSeen(broker, viewer, thing.author, thing.at);
}

export function maySeeId(broker: Broker, viewer: Instance, id: string): boolean {
  if (!viewer.projects) return true;
  const belonging = belongingOf(broker, id);
  return !!belonging && maySeeStored(broker, viewer, belonging);
}

/**
 * A condition for a query that lists things: whether an instance may see the thing with that id, if there is one. Both
 * arguments are SQL. `sees` is `maySeeStored`, which the broker gives to SQLite.
 */
export function seenBy(instance: string, id: string): string {
  return `coalesce((SELECT sees(${instance}, project, author, ${BEGAN}) FROM belongings WHERE belongings.id = ${id}), 1)`;
}
