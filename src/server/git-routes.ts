import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { authenticate } from '../broker/tokens.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { type Exchange, packet, receivePack, uploadPack } from '../git-socket/transport.js';
import { printable } from '../protocol/plain-text.js';
import { Refusal } from '../protocol/refusal.js';
import { tokenOf } from './credentials.js';
import { noteRefusal } from './dispatch.js';

type GitRequest = FastifyRequest<{
  Params: { repository: string; service?: string };
  Querystring: { service?: string };
}>;

/** Git compresses large requests to upload-pack. */
function bodyOf({ raw, headers }: GitRequest): Readable {
  return headers['content-encoding'] === 'gzip' ? pipeline(raw, createGunzip(), () => {}) : raw;
}

async function* advertisement(
  service: string,
  output: AsyncGenerator<Buffer>,
  version2: boolean,
): AsyncGenerator<Buffer> {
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
  const token = tokenOf(request);
  const caller = (): ReturnType<typeof authenticate> => authenticate(socket.broker, token);
  const project = request.params.repository.replace(/\.git$/, '');
  let actor: string | undefined;
  try {
    await socket.refresh();
    // With nobody to read its output, git would never end.
    if (request.socket.destroyed) return reply.hijack();
    actor = caller().name;
    const repository = socket.repository(project);
    if (service !== 'git-upload-pack' && service !== 'git-receive-pack') {
      throw new Refusal('invalid-request', 'Only the smart HTTP protocol is served.');
    }
    const version2 = service === 'git-upload-pack' && /\bversion=2\b/.test(String(request.headers['git-protocol']));
    const exchange = {
      mode,
      input: mode === 'request' ? bodyOf(request) : undefined,
      protocol: version2 ? 'version=2' : undefined,
    };
    const output =
      service === 'git-upload-pack' ? uploadPack(repository, exchange) : receivePack(repository, caller, exchange);
    return reply
      .type(`application/x-${service}-${mode === 'advertise' ? 'advertisement' : 'result'}`)
      .header('cache-control', 'no-cache')
      .send(
        Readable.from(mode === 'advertise' ? advertisement(service, output, version2) : output, { objectMode: false }),
      );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // Git always asks once with no credential, to learn that one is needed.
    if (token) noteRefusal(socket, actor, error, service === 'git-receive-pack' ? 'push' : 'fetch', { project });
    if (error.status === 401) reply.header('www-authenticate', 'Basic realm="Landgate"');
    // Git shows a plain-text body to its user.
    return reply
      .code(error.status)
      .type('text/plain; charset=utf-8')
      .send(`${printable(error.toText())}\n`);
  }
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
