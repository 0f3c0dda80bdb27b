import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { isOutage } from '../broker/settings/outages.js';
import { type Answer, keyedRequest } from '../broker/store/idempotent-answers.js';
import { wasOnlyCounted } from '../broker/store/refusal-record.js';
import type { Mirrors } from '../forge/mirrors.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { Refusal } from '../protocol/refusal.js';
import type { Context } from './context.js';
import { callerOf, tokenOf } from './credentials.js';
import { dispatch } from './dispatch.js';
import { Idempotency } from './idempotency.js';

type OperationRequest = FastifyRequest<{ Params: { operation: string } }>;

/** The port's URL as this caller knows it. On the Unix socket the Host header says nothing. */
function urlOf({ url }: GitSocket, request: FastifyRequest): string {
  return request.socket.remoteAddress && /^[\w.:[\]-]+$/.test(request.host)
    ? `${request.protocol}://${request.host}`
    : url;
}

interface Outcome extends Answer {
  refusal?: Refusal;
}

async function outcomeOf(context: Context, { params, body }: OperationRequest): Promise<Outcome> {
  try {
    return { status: 200, body: await dispatch(context, params.operation, body) };
  } catch (error) {
    if (error instanceof Refusal) return { status: error.status, body: { error: error.toJSON() }, refusal: error };
    throw error;
  }
}

/** `POST /v1/<operation>`. When the service stops, waiting calls are told so. */
export function routeOperations(app: FastifyInstance, socket: GitSocket, mirrors: Mirrors, publicUrl?: string): void {
  const { broker } = socket;
  const idempotency = new Idempotency(broker);
  const calls = new Set<AbortController>();
  let stopping = false;
  app.addHook('preClose', async () => {
    stopping = true;
    for (const call of calls) call.abort();
  });

  app.post('/v1/:operation', async (request: OperationRequest, reply: FastifyReply) => {
    const call = new AbortController();
    if (stopping) call.abort();
    calls.add(call);
    reply.raw.on('close', () => call.abort());
    try {
      const token = tokenOf(request);
      const context = {
        socket,
        mirrors,
        broker,
        caller: () => callerOf(broker, request),
        token,
        signal: call.signal,
        url: publicUrl ?? urlOf(socket, request),
      };
      const key = request.headers['idempotency-key'];
      const waits = Object(request.body).wait === true;
      const wasCutShort = (): boolean => waits && call.signal.aborted;
      let mayDiffer = false;
      const perform = async (): Promise<Answer> => {
        const { refusal, ...answer } = await outcomeOf(context, request);
        mayDiffer = refusal !== undefined && (wasOnlyCounted(refusal) || isOutage(refusal));
        return answer;
      };
      const { status, body } =
        token && typeof key === 'string' && context.caller()
          ? await idempotency.answer(
              keyedRequest(token, key, request.params.operation, request.body),
              perform,
              () => !wasCutShort() && !mayDiffer,
            )
          : await perform();
      if (!wasCutShort()) return reply.code(status).send(body);
      return reply.code(503).send({
        error: {
          code: 'service-unreachable',
          message: 'The service stopped during the wait. What was queued stays queued.',
        },
      });
    } finally {
      calls.delete(call);
    }
  });
}
