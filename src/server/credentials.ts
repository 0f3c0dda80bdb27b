import type { FastifyRequest } from 'fastify';

/** The token of a request: a Bearer token, or the password that git sends. */
export function tokenOf({ headers }: FastifyRequest): string | undefined {
  const [, scheme, value] = /^(bearer|basic) +(\S+)\s*$/i.exec(headers.authorization ?? '') ?? [];
  if (!value || scheme?.toLowerCase() === 'bearer') return value;
  const pair = Buffer.from(value, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1) || undefined;
}
