import { z } from 'zod';

const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'expected a variable name');
const secret = z.union(
  [z.string().min(16), z.strictObject({ fromEnv: variable })],
  'expected 16 or more characters, or {"fromEnv": NAME}',
);

export const notifySettings = z
  .strictObject({
    command: z
      .string()
      .regex(/\S/, 'expected a command')
      .optional()
      .describe('A shell command; it gets the notice as JSON on standard input'),
    webhook: z
      .strictObject({
        url: z.url({ protocol: /^https?$/, error: 'expected an http or https URL' }),
        secret: secret.describe('The key of the signature'),
      })
      .optional(),
  })
  .refine(({ command, webhook }) => command || webhook, 'expected a command, a webhook or both')
  .describe('How people are told that something waits on them');

export type NotifySettings = z.output<typeof notifySettings>;
