import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { GitSocket } from '../git-socket/git-socket.js';
import { type Exchange, packet } from '../git-socket/push/transport.js';
import { printable } from '../protocol/plain-text.js';
import { Refusal } from '../protocol/refusal.js';
import { type OpenTransfer, openTransfer } from './git-transfer.js';

type GitRequest = FastifyRequest<{
  Params: { repository: string; service?: string };
  Querystring: { service?: string };
}>;

/** Git compresses large requests to upload-pack. Nothing is read before git is there to take it. */
function bodyOf({ raw, headers }: GitRequest): Readable {
  return headers['content-encoding'] === 'gzip' ? pipeline(raw, createGunzip(), () => {}) : raw;
}

async function* advertisement(service: string | undefined, { output, version2 }: OpenTransfer): AsyncGenerator<Buffer> {
  if (!version2) yield Buffer.concat([packet(`# service=${service}\n`), Buffer.from('0000')]);
  yield* output;
}

async function serve(
  socket: GitSocket,
  request: GitRequest,
  reply: FastifyReply,
  mode: Exchange['mode'],
): Promise<FastifyReply> {
  const service = request.params.service ?? request.query.service;
  const project = request.params.repository.replace(/\.git$/, '');
  const input = mode === 'request' ? () => bodyOf(request) : undefined;
  const opened = await openTransfer(socket, request, reply, { project, service, mode, input });
  if (!opened) return reply.hijack();
  if (opened instanceof Refusal) {
    if (opened.status === 401) reply.header('www-authenticate', 'Basic realm="Landgate"');
    // Git shows a plain-text body to its user.
    return reply
      .code(opened.status)
      .type('text/plain; charset=utf-8')
      .send(`${printable(opened.toText())}\n`);
  }
  const body = mode === 'advertise' ? advertisement(service, opened) : opened.output;
  return reply
    .type(`application/x-${service}-${mode === 'advertise' ? 'advertisement' : 'result'}`)
    .header('cache-control', 'no-cache')
    .send(Readable.from(body, { objectMode: false }));
}

/** Git's smart HTTP protocol, at `/git/<project>.git`. */
export function routeGit(app: FastifyInstance, socket: GitSocket): void {
  void app.register(async (git) => {
    git.removeAllContentTypeParsers();
    git.addContentTypeParser('*', (_request, _payload, done) => done(null));
    git.get('/git/:repository/info/refs', { exposeHeadRoute: false }, (request: GitRequest, reply) =>
      serve(socket, request, reply, 'advertise'),
    );
    git.post('/git/:repository/:service', (request: GitRequest, reply) => serve(socket, request, reply, 'request'));
  });
}
