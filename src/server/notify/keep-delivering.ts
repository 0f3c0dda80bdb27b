import { setTimeout as sleep } from 'node:timers/promises';
import type { Broker } from '../../broker/store/broker.js';
import { ANY_EVENT } from '../../broker/store/changes.js';
import { trailHead } from '../../broker/store/trail.js';
import { within } from '../../protocol/within.js';

export const DELIVERY_MS = 30_000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 10 * 60_000;

interface Delivery {
  /** Sends all that is due, and says whether it was taken. */
  deliver(): Promise<boolean>;
  /** How long a burst of changes may gather. */
  gatherMs: number;
  onBug(error: unknown): void;
}

/** Delivers after every change of the record, and after a failure at ever longer intervals, until it is stopped. */
export async function keepDelivering(broker: Broker, stopped: AbortSignal, delivery: Delivery): Promise<void> {
  let retryMs = FIRST_RETRY_MS;
  while (!stopped.aborted) {
    const { business } = broker;
    const isEdited = (): boolean => broker.business !== business;
    const seen = trailHead(broker).seq;
    if (await delivery.deliver().catch((error: unknown) => delivery.onBug(error))) {
      retryMs = FIRST_RETRY_MS;
      await broker.changes.until(ANY_EVENT, () => isEdited() || trailHead(broker).seq > seen, stopped);
    } else {
      // Mended settings are tried at once.
      await within(retryMs, stopped, (signal) => broker.changes.until(ANY_EVENT, isEdited, signal));
      retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
    }
    await sleep(delivery.gatherMs, undefined, { signal: stopped }).catch(() => {});
  }
}
