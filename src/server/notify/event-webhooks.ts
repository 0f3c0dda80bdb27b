import { SEES_ALL } from '../../broker/authority/sight.js';
import {
  recordDelivery,
  recordPassedOver,
  type WebhookCursor,
  webhookCursors,
} from '../../broker/messages/webhooks.js';
import type { Business } from '../../broker/settings/business.js';
import type { Broker } from '../../broker/store/broker.js';
import { ANY_EVENT } from '../../broker/store/changes.js';
import { readTrail } from '../../broker/store/read-trail.js';
import type { GitSocket } from '../../git-socket/git-socket.js';
import { SERVICE } from '../../protocol/ids.js';
import { postSigned } from '../../protocol/signed-webhook.js';
import { within } from '../../protocol/within.js';
import { DELIVERY_MS, keepDelivering } from './keep-delivering.js';

const READER = { name: SERVICE, ...SEES_ALL };
const EVENTS_AT_ONCE = 100;
const GATHER_MS = 20;

/** Posts one event at a time. Each is recorded only once it is taken, so a restart repeats one at most, and skips none. */
function deliveryTo(broker: Broker, { id: webhook, seq }: WebhookCursor, stopped: AbortSignal): () => Promise<boolean> {
  let cursor = String(seq);
  return async () => {
    for (;;) {
      const { business } = broker;
      const settings = business.file.webhooks?.[webhook];
      if (!settings) return true;
      const filter = { kind: settings.kinds?.join(), inProject: settings.project };
      const page = readTrail(broker, READER, {
        ...filter,
        cursor,
        limit: EVENTS_AT_ONCE,
        newestFirst: false,
        wait: false,
      });
      for (const event of page.events) {
        if (broker.business !== business) return true;
        try {
          await within(DELIVERY_MS, stopped, (signal) => postSigned(settings, { version: 1, webhook, event }, signal));
        } catch (error) {
          if (!stopped.aborted) recordDelivery(broker, webhook, (error as Error).message);
          return false;
        }
        recordDelivery(broker, webhook, event.seq);
        cursor = String(event.seq);
      }
      cursor = page.last;
      recordPassedOver(broker, webhook, Number(cursor));
      if (!page.cursor) return true;
    }
  };
}

/** Returns the way to stop them. Each webhook has its own loop, so that a dead one holds up no other. */
export function startEventWebhooks({ broker, log }: GitSocket): () => Promise<void> {
  const onBug = (error: unknown): void => log.error({ err: error }, 'a webhook failed');
  const running = new Map<string, AbortController>();
  const loops = new Set<Promise<void>>();
  let business: Business | undefined;

  const keepInStep = (): void => {
    if (broker.business === business) return;
    const cursors = webhookCursors(broker);
    business = broker.business;
    for (const [name, stop] of running) {
      if (cursors.some(({ id }) => id === name)) continue;
      stop.abort();
      running.delete(name);
    }
    for (const cursor of cursors.filter(({ id }) => !running.has(id))) {
      const stop = new AbortController();
      running.set(cursor.id, stop);
      const deliver = deliveryTo(broker, cursor, stop.signal);
      const loop = keepDelivering(broker, stop.signal, { deliver, gatherMs: GATHER_MS, onBug }).catch(onBug);
      loops.add(loop);
      void loop.then(() => loops.delete(loop));
    }
  };
  const tryToKeepInStep = (): void => {
    try {
      keepInStep();
    } catch (error) {
      onBug(error);
    }
  };
  const stopListening = broker.changes.listen(ANY_EVENT, tryToKeepInStep);
  tryToKeepInStep();
  return async () => {
    stopListening();
    for (const stop of running.values()) stop.abort();
    await Promise.all(loops);
  };
}
