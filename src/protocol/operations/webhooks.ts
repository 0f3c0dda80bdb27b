import { z } from 'zod';
import { name, time } from '../fields.js';
import { webhookSettings } from '../settings/webhook-settings.js';
import type { OperationGroup } from './operation.js';

const webhookList = z.object({
  webhooks: z.array(
    z.object({
      name: z.string(),
      host: z.string().describe('The rest of its URL is not shown, since that may hold a secret'),
      kinds: z.array(z.string()).nullable(),
      project: z.string().nullable(),
      taken: z.int().describe('The place in the trail up to which it has taken its events'),
      failure: z.string().nullable(),
      failingSince: time.nullable(),
    }),
  ),
});

export const webhookOperations = {
  set_webhook: {
    description:
      'Have the events of the trail posted to a URL from now on, signed and in order. A webhook that is replaced goes on from where it was; null removes it.',
    access: 'people',
    adminOnly: true,
    projects: 'all',
    input: z.strictObject({ name, webhook: webhookSettings.nullable() }),
    output: webhookList,
  },
  list_webhooks: {
    description: 'The webhooks that get events, and whether each is failing.',
    access: 'people',
    adminOnly: true,
    projects: 'all',
    input: z.strictObject({}),
    output: webhookList,
  },
} satisfies OperationGroup;
