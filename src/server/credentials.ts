import { fastifyCookie } from '@fastify/cookie';
import type { FastifyRequest } from 'fastify';
import { resumeSession, type SessionHalves } from '../broker/authority/console-sessions.js';
import { authenticate } from '../broker/authority/tokens.js';
import type { Instance } from '../broker/settings/business.js';
import type { Broker } from '../broker/store/broker.js';
import { SESSION_KEY_HEADER } from '../protocol/console-session.js';

/** The token of a request: a Bearer token, or the password that git sends. */
export function tokenOf({ headers }: FastifyRequest): string | undefined {
  const [, scheme, value] = /^(bearer|basic) +(\S+)\s*$/i.exec(headers.authorization ?? '') ?? [];
  if (!value || scheme?.toLowerCase() === 'bearer') return value;
  const pair = Buffer.from(value, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1) || undefined;
}

/** Cookies know no ports, so two services on one host need two names. */
export function sessionCookieName({ port }: FastifyRequest): string {
  return `landgate-session-${port ?? 'default'}`;
}

/** What a console's request offers in place of a token. */
export function sessionOf(request: FastifyRequest): SessionHalves | undefined {
  const { cookie = '', [SESSION_KEY_HEADER]: key } = request.headers;
  if (typeof key !== 'string') return undefined;
  return { key, cookie: fastifyCookie.parse(cookie)[sessionCookieName(request)] ?? '' };
}

/** Who made a call of an operation, as of now. Git takes only tokens. */
export function callerOf(broker: Broker, request: FastifyRequest): Instance {
  const session = sessionOf(request);
  const { operation } = request.params as { operation?: string };
  return session ? resumeSession(broker, session) : authenticate(broker, tokenOf(request), operation);
}
