import { z } from 'zod';
import { webhookFields, webhookUrl } from './webhook-fields.js';

export const notifySettings = z
  .strictObject({
    command: z
      .string()
      .regex(/\S/, 'expected a command')
      .optional()
      .describe('A shell command; it gets the notice as JSON on standard input'),
    webhook: z.strictObject({ ...webhookFields, url: webhookUrl }).optional(),
  })
  .refine(({ command, webhook }) => command || webhook, 'expected a command, a webhook or both')
  .describe('How people are told that something waits on them');

export type NotifySettings = z.output<typeof notifySettings>;
