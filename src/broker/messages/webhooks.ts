import { SERVICE } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { notFound } from '../../protocol/refusal.js';
import { editInstances } from '../authority/instances.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';

export interface WebhookCursor {
  id: string;
  seq: number;
  failure: string | null;
  failingSince: string | null;
}

const LAST_EDIT = `SELECT coalesce(max(seq), 0) FROM events
  WHERE kind = 'business.changed' AND body ->> '$.changed.webhooks' NOT NULL`;

/** One for each webhook of the business file. A new one starts after the event that put it in force. */
export function webhookCursors(broker: Broker): WebhookCursor[] {
  const names = Object.keys(broker.business.file.webhooks ?? {});
  const stored = broker.column<string>('SELECT id FROM webhook_cursors');
  for (const id of stored.filter((name) => !names.includes(name)))
    broker.run('DELETE FROM webhook_cursors WHERE id = ?', id);
  for (const id of names.filter((name) => !stored.includes(name)))
    broker.run(`INSERT INTO webhook_cursors (id, seq) VALUES (?, (${LAST_EDIT}))`, id);
  return broker.all('SELECT * FROM webhook_cursors ORDER BY id');
}

/** The trail gets the start and the end of a series of failures. `outcome` is the event that was taken, or why not. */
export function recordDelivery(broker: Broker, webhook: string, outcome: number | string): void {
  const before = broker.one<WebhookCursor>('SELECT * FROM webhook_cursors WHERE id = ?', webhook);
  if (!before) return;
  const { failingSince: since } = before;
  broker.atomically(() => {
    if (typeof outcome === 'string') {
      broker.update<WebhookCursor>('webhook_cursors', webhook, { failure: outcome, failingSince: since ?? now() });
      if (!since) appendEvent(broker, 'webhook.failed', SERVICE, null, { webhook, message: outcome });
      return;
    }
    const seq = Math.max(outcome, before.seq);
    broker.update<WebhookCursor>('webhook_cursors', webhook, { seq, failure: null, failingSince: null });
    if (since) appendEvent(broker, 'webhook.recovered', SERVICE, null, { webhook, since });
  });
}

/** Records that it wanted none of the events up to `seq`, so that it does not get them if it later wants their kinds. */
export function recordPassedOver(broker: Broker, webhook: string, seq: number): void {
  broker.run('UPDATE webhook_cursors SET seq = ? WHERE id = ? AND seq < ?', seq, webhook, seq);
}

export function setWebhook(broker: Broker, { name, webhook }: Input<'set_webhook'>): void {
  if (webhook?.project) projectNamed(broker, webhook.project);
  editInstances(broker, (_instances, written) => {
    const webhooks = new Map(Object.entries(written.webhooks ?? {}));
    if (webhook) webhooks.set(name, webhook);
    else if (!webhooks.delete(name)) notFound('webhook', name, 'List them with: landgate webhook list');
    written.webhooks = webhooks.size > 0 ? Object.fromEntries(webhooks) : undefined;
  });
}

export function listWebhooks(broker: Broker): Output<'list_webhooks'> {
  const webhooks = webhookCursors(broker).flatMap(({ id: name, seq: taken, failure, failingSince }) => {
    const settings = broker.business.file.webhooks?.[name];
    if (!settings) return [];
    const { url, kinds = null, project = null } = settings;
    return { name, host: new URL(url).host, kinds, project, taken, failure, failingSince };
  });
  return { webhooks };
}
