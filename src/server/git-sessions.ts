import { Readable } from 'node:stream';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { ANY_EVENT } from '../broker/store/changes.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { Refusal } from '../protocol/refusal.js';
import { openTransfer } from './git-transfer.js';

type SessionRequest = FastifyRequest<{ Params: { project: string } }>;

async function serve(
  socket: GitSocket,
  request: SessionRequest,
  reply: FastifyReply,
  service: string,
): Promise<FastifyReply> {
  const { project } = request.params;
  const input = (): Readable => request.raw;
  const opened = await openTransfer(socket, request, reply, { project, service, mode: 'session', input });
  if (!opened) return reply.hijack();
  if (opened instanceof Refusal) return reply.code(opened.status).send({ error: opened.toJSON() });

  // One session can fetch again and again, so it must not outlast its token.
  const stopListening = socket.broker.changes.listen(ANY_EVENT, () => {
    try {
      opened.caller();
    } catch {
      request.raw.destroy();
    }
  });
  reply.raw.on('close', stopListening);
  return reply.type('application/octet-stream').send(Readable.from(opened.output, { objectMode: false }));
}

/** Git's whole talk in one request whose two bodies stream at once. The forced command of an SSH key relays to it. */
export function routeGitSessions(app: FastifyInstance, socket: GitSocket): void {
  void app.register(async (git) => {
    git.removeAllContentTypeParsers();
    git.addContentTypeParser('*', (_request, _payload, done) => done(null));
    git.post('/git-session/:project/upload-pack', (request: SessionRequest, reply) =>
      serve(socket, request, reply, 'git-upload-pack'),
    );
    git.post('/git-session/:project/receive-pack', (request: SessionRequest, reply) =>
      serve(socket, request, reply, 'git-receive-pack'),
    );
  });
}
