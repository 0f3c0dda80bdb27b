import { z } from 'zod';

export const webhookUrl = z.url({ protocol: /^https?$/, error: 'expected an http or https URL' });

/** Where a signed webhook goes, and how it is signed. */
export const webhookFields = {
  url: webhookUrl.refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'expected a URL with no user name or password'),
  secret: z
    .union(
      [z.string().min(16), z.strictObject({ fromEnv: z.string().regex(/^[A-Za-z_]\w*$/, 'expected a variable name') })],
      'expected 16 or more characters, or {"fromEnv": NAME}',
    )
    .describe('The key of the signature'),
};
