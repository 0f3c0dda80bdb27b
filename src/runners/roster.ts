import { isNamedIn } from '../broker/authority/is-named-in.js';
import { maySee } from '../broker/authority/sight.js';
import type { Broker } from '../broker/store/broker.js';
import type { Output } from '../protocol/operations/operations.js';
import { oneLine } from '../protocol/plain-text.js';
import type { WorkersRunner } from '../protocol/settings/runner-settings.js';

/** A worker that is cut off does not hang up, so it is forgotten after this long without a call. */
const ABSENT_MS = 30_000;

type WorkerView = Output<'list_workers'>['workers'][number];

/** How a worker names itself in a call. */
export interface Introduction {
  worker: string;
  pool: string;
  /** Tells apart the processes that share a name. */
  id?: string;
  concurrency?: number;
}

export interface PresentWorker extends Omit<WorkerView, 'runs'> {
  key: string;
  /** From `performance.now()`. */
  heardAt: number;
}

/** The workers that are there now. Each calls again after a restart of the service, so none of this is stored. */
export class Roster {
  readonly #broker: Broker;
  readonly #workers = new Map<string, PresentWorker>();

  constructor(broker: Broker) {
    this.#broker = broker;
  }

  /** Notes a call from the worker. */
  meet(instance: string, { worker, pool, id, concurrency }: Introduction): PresentWorker {
    this.#forgetAbsent();
    const key = JSON.stringify([instance, pool, worker, id]);
    const since = new Date().toISOString();
    const fresh = { key, worker: oneLine(worker), pool, instance, since, concurrency: null, problem: null, heardAt: 0 };
    const present = this.#workers.get(key) ?? fresh;
    present.heardAt = performance.now();
    present.concurrency = concurrency ?? present.concurrency;
    this.#workers.set(key, present);
    return present;
  }

  forget({ key }: PresentWorker): void {
    this.#workers.delete(key);
  }

  all(): PresentWorker[] {
    this.#forgetAbsent();
    return [...this.#workers.values()];
  }

  /** Those whose claim on a run of this gate would be taken. */
  serving({ pool, reporters }: WorkersRunner, project: string): PresentWorker[] {
    return this.all().filter((present) => {
      const instance = this.#broker.business.instances.get(present.instance);
      return present.pool === pool && instance && isNamedIn(reporters, instance) && maySee(instance, project);
    });
  }

  #forgetAbsent(): void {
    for (const present of this.#workers.values()) {
      if (performance.now() - present.heardAt > ABSENT_MS) this.forget(present);
    }
  }
}

const rosters = new WeakMap<Broker, Roster>();

export function rosterOf(broker: Broker): Roster {
  const roster = rosters.get(broker) ?? new Roster(broker);
  rosters.set(broker, roster);
  return roster;
}
