import type { FastifyInstance } from 'fastify';
import { authenticate } from '../broker/authority/tokens.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { LIMITS } from '../protocol/limits.js';
import { Refusal } from '../protocol/refusal.js';
import { tokenOf } from './credentials.js';
import { noteRefusal } from './dispatch.js';

const MINUTE_MS = 60_000;

/**
 * Turns away, before its body is read, a bad token from an address that has sent too many this minute. A good token
 * always passes: many agents share an address, and a token of 256 bits is not found by guessing.
 */
export function limitFailedLogins(app: FastifyInstance, socket: GitSocket): void {
  const failures = new Map<string | undefined, number>();
  let minuteBegan = 0;

  function isGood(token: string): boolean {
    try {
      return !!authenticate(socket.broker, token);
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  }

  app.addHook('onResponse', async (request, reply) => {
    if (reply.statusCode !== 401 || !tokenOf(request)) return;
    if (Date.now() - minuteBegan >= MINUTE_MS) {
      failures.clear();
      minuteBegan = Date.now();
    }
    failures.set(request.ip, (failures.get(request.ip) ?? 0) + 1);
  });

  app.addHook('onRequest', async (request, reply) => {
    const leftMs = minuteBegan + MINUTE_MS - Date.now();
    if (leftMs <= 0 || (failures.get(request.ip) ?? 0) < LIMITS.failedLoginsPerMinute) return;
    const token = tokenOf(request);
    if (!token || isGood(token)) return;
    const message = `This address has sent ${LIMITS.failedLoginsPerMinute} bad tokens within a minute, and this is one more.`;
    const refusal = new Refusal('too-many-failures', message);
    noteRefusal(socket, undefined, refusal, 'login');
    reply.code(refusal.status).header('retry-after', Math.ceil(leftMs / 1000));
    // Git shows a plain-text body to its user.
    return reply.send(request.url.startsWith('/git/') ? `${refusal.toText()}\n` : { error: refusal.toJSON() });
  });
}
