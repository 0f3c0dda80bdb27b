import type { FastifyReply, FastifyRequest } from 'fastify';
import { authenticate } from '../broker/authority/tokens.js';
import type { Instance } from '../broker/settings/business.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { type Exchange, receivePack, type Transfer, uploadPack } from '../git-socket/push/transport.js';
import { DEADLINES } from '../protocol/limits.js';
import { Refusal } from '../protocol/refusal.js';
import { tokenOf } from './credentials.js';
import { noteRefusal } from './dispatch.js';
import { requireSight } from './named-in.js';

interface Asked extends Pick<Exchange, 'mode' | 'input'> {
  project: string;
  /** Git's name for it, as the client gave it. */
  service: string | undefined;
}

export interface OpenTransfer {
  output: Transfer['output'];
  version2: boolean;
  /** Throws once the token no longer holds, or its holder no longer sees the project. */
  caller(this: void): Instance;
}

/** Starts git for a push or a fetch. Gives a refusal once that is recorded, and nothing if the client has gone. */
export async function openTransfer(
  socket: GitSocket,
  request: FastifyRequest,
  reply: FastifyReply,
  { project, service, mode, input }: Asked,
): Promise<OpenTransfer | Refusal | undefined> {
  const token = tokenOf(request);
  const caller = (): Instance => {
    const instance = authenticate(socket.broker, token);
    requireSight(socket.broker, instance, { project });
    return instance;
  };
  const pushing = service === 'git-receive-pack';
  const closed = new AbortController();
  reply.raw.on('close', () => closed.abort());
  let actor: string | undefined;
  try {
    await socket.refresh();
    actor = authenticate(socket.broker, token).name;
    caller();
    await socket.catchUp(project);
    if (request.socket.destroyed) return undefined;
    const repository = socket.repository(project);
    if (!pushing && service !== 'git-upload-pack')
      throw new Refusal('invalid-request', 'Only the smart HTTP protocol is served.');

    const version2 = !pushing && /\bversion=2\b/.test(String(request.headers['git-protocol']));
    const protocol = version2 ? 'version=2' : undefined;
    const exchange = { mode, input, protocol, gone: closed.signal, hangUp: () => void reply.raw.destroy() };
    const starting = pushing ? receivePack(repository, caller, exchange) : uploadPack(repository, exchange);
    const { output, ended } = await starting.catch(async (error: unknown) => {
      throw closed.signal.aborted ? error : await socket.diagnose(project, error);
    });
    // The waits can be long. On a refusal git ends with the connection.
    caller();
    // A client may also stall on the last of the output, when no git is left to fall silent.
    const watchTheRest = (): void => void reply.raw.setTimeout(DEADLINES.idleTransfer * 1000);
    ended.then(watchTheRest, watchTheRest);
    return { output, version2, caller };
  } catch (error) {
    if (closed.signal.aborted) return undefined;
    if (!(error instanceof Refusal)) throw error;
    // Over HTTP git always asks once with no credential, to learn that one is needed.
    if (token || mode === 'session') noteRefusal(socket, actor, error, pushing ? 'push' : 'fetch', { project });
    return error;
  }
}
