import { Readable } from 'node:stream';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { ANY_EVENT } from '../broker/changes.js';
import { authenticate } from '../broker/tokens.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { receivePack, uploadPack } from '../git-socket/transport.js';
import { Refusal } from '../protocol/refusal.js';
import { tokenOf } from './credentials.js';
import { noteRefusal } from './dispatch.js';

type SessionRequest = FastifyRequest<{ Params: { project: string } }>;

async function serve(
  socket: GitSocket,
  request: SessionRequest,
  reply: FastifyReply,
  deed: 'fetch' | 'push',
): Promise<FastifyReply> {
  const { project } = request.params;
  const caller = (): ReturnType<typeof authenticate> => authenticate(socket.broker, tokenOf(request));
  let actor: string | undefined;
  try {
    await socket.refresh();
    // With nobody to read its output, git would never end.
    if (request.socket.destroyed) return reply.hijack();
    actor = caller().name;
    const repository = socket.repository(project);
    const protocol = /\bversion=2\b/.test(String(request.headers['git-protocol'])) ? 'version=2' : undefined;
    const exchange = { mode: 'session', input: request.raw, protocol } as const;
    const output = deed === 'fetch' ? uploadPack(repository, exchange) : receivePack(repository, caller, exchange);

    // One session can fetch again and again, so it must not outlast its token.
    const stopListening = socket.broker.changes.listen(ANY_EVENT, () => {
      try {
        caller();
      } catch {
        request.raw.destroy();
      }
    });
    reply.raw.on('close', stopListening);
    return reply.type('application/octet-stream').send(Readable.from(output, { objectMode: false }));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    noteRefusal(socket, actor, error, deed, { project });
    return reply.code(error.status).send({ error: error.toJSON() });
  }
}

/** Git's whole talk in one request whose two bodies stream at once. The forced command of an SSH key relays to it. */
export function routeGitSessions(app: FastifyInstance, socket: GitSocket): void {
  void app.register(async (git) => {
    git.removeAllContentTypeParsers();
    git.addContentTypeParser('*', (_request, _payload, done) => done(null));
    git.post('/git-session/:project/upload-pack', (request: SessionRequest, reply) =>
      serve(socket, request, reply, 'fetch'),
    );
    git.post('/git-session/:project/receive-pack', (request: SessionRequest, reply) =>
      serve(socket, request, reply, 'push'),
    );
  });
}
