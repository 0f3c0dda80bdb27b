import { z } from 'zod';
import { EVENTS } from '../events/events.js';
import { name } from '../fields.js';
import { webhookFields } from './webhook-fields.js';

const isKnown = (given: string): boolean =>
  Object.keys(EVENTS).some((kind) => kind === given || kind.startsWith(`${given}.`));

export const webhookSettings = z.strictObject({
  ...webhookFields,
  kinds: z
    .array(z.string().refine(isKnown, 'expected a kind of event, such as landing.landed, or a family, such as landing'))
    .min(1)
    .optional()
    .describe('The kinds of event, or families of them, that it gets. Default: all'),
  project: name.optional().describe('It gets only the events that concern this project'),
});

export type WebhookSettings = z.output<typeof webhookSettings>;
