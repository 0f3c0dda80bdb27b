import Fastify, { type FastifyError, type FastifyInstance, type FastifyRequest, LogController } from 'fastify';
import type { Mirrors } from '../forge/mirrors.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { diskFull } from '../git-socket/repository/disk-full.js';
import { LIMITS } from '../protocol/limits.js';
import { Refusal } from '../protocol/refusal.js';
import { routeConsole } from './console/routes.js';
import { callerOf } from './credentials.js';
import { noteRefusal } from './dispatch.js';
import { limitFailedLogins } from './failed-logins.js';
import { routeForgeWebhooks } from './forge-route.js';
import { routeGit } from './git-routes.js';
import { routeGitSessions } from './git-sessions.js';
import { routeLfs } from './lfs-route.js';
import { routeMonitoring } from './monitoring/routes.js';
import { routeOperations } from './operation-routes.js';
import type { Certificate } from './tls.js';

/** Logs go to standard error as JSON, which leaves standard output to the line that says where the service listens. */
export function createApp(log: boolean, certificate?: Certificate): FastifyInstance {
  const app = Fastify({
    logger: log && { stream: process.stderr },
    logController: new LogController({ disableRequestLogging: true }),
    https: certificate ?? null,
    bodyLimit: LIMITS.requestBytes,
    forceCloseConnections: 'idle',
  });
  // Whatever its type is called, the body of an operation is JSON; an empty one is no input.
  const parseJson = app.getDefaultJsonParser('error', 'ignore');
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'string' }, (request, body: string, done) =>
    parseJson(request, body || '{}', done),
  );
  return app;
}

function refusalOf(error: FastifyError): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error.statusCode === 413)
    return new Refusal('limit-exceeded', `A request may have ${LIMITS.requestBytes} bytes.`);
  if (error.code === 'FST_ERR_CTP_INVALID_JSON_BODY')
    return new Refusal('invalid-request', 'The body is not valid JSON.');
  return error.statusCode && error.statusCode < 500 ? new Refusal('invalid-request', error.message) : diskFull(error);
}

function actorOf({ broker }: GitSocket, request: FastifyRequest): string | undefined {
  try {
    return callerOf(broker, request).name;
  } catch {
    return undefined;
  }
}

export function bindRoutes(app: FastifyInstance, socket: GitSocket, mirrors: Mirrors, publicUrl?: string): void {
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const refusal = refusalOf(error);
    if (!refusal) {
      request.log.error({ err: error, url: request.url }, 'a request failed');
      return reply
        .code(500)
        .send({ error: { code: 'internal-error', message: "Landgate failed. The service's log says why." } });
    }
    noteRefusal(socket, actorOf(socket, request), refusal, request.url.replace('/v1/', ''));
    return reply.code(refusal.status).send({ error: refusal.toJSON() });
  });
  app.setNotFoundHandler((request, reply) => {
    const next = 'An operation is POST /v1/OPERATION, and a git remote is /git/PROJECT.git.';
    return reply
      .code(404)
      .send({ error: new Refusal('not-found', `Nothing answers ${request.method} here.`, { next }).toJSON() });
  });
  limitFailedLogins(app, socket);
  routeConsole(app, socket);
  routeOperations(app, socket, mirrors, publicUrl);
  app.get('/v1/openapi.json', async () => (await import('../protocol/openapi.js')).describeApi());
  routeMonitoring(app, socket);
  routeGit(app, socket);
  routeGitSessions(app, socket);
  routeLfs(app, socket.broker);
  routeForgeWebhooks(app, socket, mirrors);
}
