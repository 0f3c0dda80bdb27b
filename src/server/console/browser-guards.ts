import { isIP } from 'node:net';
import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '../../protocol/refusal.js';

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  // The images of a change are read as any file is, and drawn from their bytes.
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With no policy allowed, the browser refuses every string that would be parsed as markup or script.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

export const SECURITY_HEADERS = {
  'content-security-policy': CONTENT_SECURITY_POLICY,
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
};

function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

/** Any site can point a name of its own at this machine, and would then be the console's origin. It cannot do so with an address. */
export function requireOwnHost({ host = '' }: IncomingHttpHeaders, serviceUrl: string): void {
  const name = parseUrl(`http://${host}`)?.hostname ?? '';
  if (name === 'localhost' || isIP(name.replace(/^\[|\]$/g, '')) || name === new URL(serviceUrl).hostname) return;
  throw new Refusal('foreign-host', `This service does not go by the name ${host.slice(0, 200)}.`);
}

/** Another port of the same host is the same site to a cookie, and another origin here. */
export function requireOwnOrigin(headers: IncomingHttpHeaders, serviceUrl: string): void {
  const { origin, host, 'sec-fetch-site': site = 'same-origin' } = headers;
  const own =
    origin === undefined || origin === new URL(serviceUrl).origin || (host && parseUrl(origin)?.host === host);
  if (!own || site !== 'same-origin')
    throw new Refusal('cross-site', 'The request was made by a page of another site.');
}
