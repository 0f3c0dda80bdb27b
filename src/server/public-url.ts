import { Refusal } from '../protocol/refusal.js';

/** The service answers at the root of its host, so a public URL is an origin and no more. */
export function publicOrigin(given: string): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new Refusal('invalid-request', 'The public URL must be http or https, a host and at most a port.', {
    next: 'Give one such as https://landgate.example.com',
  });
}
