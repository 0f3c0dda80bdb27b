import { fastifyCookie } from '@fastify/cookie';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { endSession, SESSION_SECONDS, spendLink, startSession } from '../../broker/authority/console-sessions.js';
import { acceptInvitation } from '../../broker/authority/invitations.js';
import { BROWSER_ONLY, tokenIdOf } from '../../broker/authority/tokens.js';
import type { Broker } from '../../broker/store/broker.js';
import type { GitSocket } from '../../git-socket/git-socket.js';
import type { TokenId } from '../../protocol/ids.js';
import { parseInput } from '../../protocol/parse-input.js';
import { sessionCookieName, sessionOf } from '../credentials.js';
import { type Asset, readAssets } from './assets.js';
import { requireOwnHost, requireOwnOrigin, SECURITY_HEADERS } from './browser-guards.js';

const proof = z.union(
  [
    z.strictObject({ code: z.string() }),
    z.strictObject({ token: z.string() }),
    z.strictObject({ invitation: z.string() }),
  ],
  "expected a link's code or a token",
);

function tokenProvedBy(broker: Broker, given: z.output<typeof proof>): TokenId {
  if ('code' in given) return spendLink(broker, given.code);
  return 'token' in given
    ? tokenIdOf(broker, given.token)
    : acceptInvitation(broker, given.invitation, BROWSER_ONLY).id;
}

function setSessionCookie(request: FastifyRequest, reply: FastifyReply, value: string, maxAge: number): void {
  // Behind a proxy that ends TLS, only the page's origin tells that the browser is on https.
  const secure = request.protocol === 'https' || request.headers.origin?.startsWith('https:');
  const attributes = { path: '/', httpOnly: true, sameSite: 'strict', secure, maxAge } as const;
  reply.header('set-cookie', fastifyCookie.serialize(sessionCookieName(request), value, attributes));
}

/** The console's files, its sign-in, and the guards on everything that a browser can ask for. */
export function routeConsole(app: FastifyInstance, socket: GitSocket): void {
  const { broker } = socket;

  app.addHook('onRequest', async (request, reply) => {
    const { headers, method, routeOptions } = request;
    reply.headers(SECURITY_HEADERS);
    const isConsole = routeOptions.url === '/' || routeOptions.url?.startsWith('/console/');
    const isFromBrowser = headers.origin ?? headers['sec-fetch-site'] ?? sessionOf(request);
    // Git and agents prove themselves with a token, and may know the machine by any name.
    if (!isConsole && isFromBrowser === undefined) return;
    requireOwnHost(headers, socket.url);
    // A link on another site may lead here: the page itself holds nothing and does nothing.
    if (method !== 'GET' && method !== 'HEAD') requireOwnOrigin(headers, socket.url);
  });

  let assets: Map<string, Asset> | undefined;
  const sendAsset = (name: string, request: FastifyRequest, reply: FastifyReply): unknown => {
    assets ??= readAssets();
    const asset = assets.get(name);
    if (!asset) return reply.callNotFound();
    reply.header('etag', asset.etag).header('cache-control', 'no-cache');
    if (request.headers['if-none-match'] === asset.etag) return reply.code(304).send();
    return reply.type(asset.type).send(asset.bytes);
  };
  app.get('/', (request, reply) => sendAsset('index.html', request, reply));
  app.get<{ Params: { name: string } }>('/console/:name', (request, reply) =>
    sendAsset(request.params.name, request, reply),
  );

  app.post('/console/sign-in', async (request, reply) => {
    const given = parseInput(proof, request.body, 'sign-in');
    await socket.refresh();
    const { cookie, key } = startSession(broker, tokenProvedBy(broker, given));
    const earlier = sessionOf(request);
    if (earlier) endSession(broker, earlier);
    setSessionCookie(request, reply, cookie, SESSION_SECONDS);
    return { key };
  });

  app.post('/console/sign-out', (request, reply) => {
    const session = sessionOf(request);
    if (session) endSession(broker, session);
    setSessionCookie(request, reply, '', 0);
    return {};
  });
}
