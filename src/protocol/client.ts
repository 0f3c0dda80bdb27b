import type { IncomingMessage, RequestOptions } from 'node:http';
import type { Event } from './events/events.js';
import type { OperationName, Output, Request } from './operations/operations.js';
import { Refusal, type RefusalBody } from './refusal.js';
import { shortSocketPath } from './socket-path.js';

export type { Event, OperationName, Output, Request };
export { Refusal };

export interface Connection {
  /** `http://…`, `https://…`, or `unix:` followed by the path of the service's socket. */
  url: string;
  token: string;
}

export interface CallOptions {
  signal?: AbortSignal;
  idempotencyKey?: string;
}

export type Call = <Name extends OperationName>(
  operation: Name,
  input: Request<Name>,
  options?: CallOptions,
) => Promise<Output<Name>>;

/** No Landgate service answered. */
export class Unreachable extends Error {
  readonly code = 'service-unreachable';
}

async function post(url: string, path: string, options: RequestOptions, body: string): Promise<IncomingMessage> {
  // Not fetch, which is slow to load and gives up on an answer after five minutes: a landing may take longer.
  const { request } = url.startsWith('https:') ? await import('node:https') : await import('node:http');
  return new Promise((resolve, reject) => {
    const socket = url.startsWith('unix:') && shortSocketPath(url.slice('unix:'.length));
    const outgoing = socket
      ? request({ ...options, socketPath: socket.path, path }, resolve)
          .on('finish', socket.close)
          .on('close', socket.close)
      : request(url.replace(/\/+$/, '') + path, options, resolve);
    outgoing.on('error', reject).end(body);
  });
}

interface Answer {
  error?: RefusalBody;
}

/** A proxy in front of the service sends pages of its own. */
function parseAnswer(body: string): Answer | undefined {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

function describeFailure({ code = '', message }: NodeJS.ErrnoException): string {
  if (code === 'EPROTO') return 'it does not speak TLS there. Try http://.';
  const isUntrusted = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code);
  return isUntrusted
    ? `${message}. To trust a private authority, set NODE_EXTRA_CA_CERTS to its certificate.`
    : message || code;
}

/** A typed caller of every operation. It throws `Refusal` for a "no" and `Unreachable` for no answer. */
export function connect({ url, token }: Connection): Call {
  return async <Name extends OperationName>(operation: Name, input: Request<Name>, options: CallOptions = {}) => {
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      ...(options.idempotencyKey && { 'idempotency-key': options.idempotencyKey }),
    };
    const body = JSON.stringify(input);
    let response: IncomingMessage;
    let answer: Answer | undefined;
    try {
      const request = { method: 'POST', headers, signal: options.signal, agent: false };
      response = await post(url, `/v1/${operation}`, request, body);
      answer = parseAnswer(Buffer.concat(await response.toArray()).toString());
    } catch (cause) {
      options.signal?.throwIfAborted();
      throw new Unreachable(`No Landgate service answered at ${url}: ${describeFailure(cause as Error)}`, { cause });
    }
    const status = response.statusCode ?? 500;
    const error = answer?.error;
    if (status === 200 && answer) return answer as Output<Name>;
    if (!error?.code) {
      const moved = response.headers.location ? `, and points to ${response.headers.location}` : '';
      throw new Unreachable(`No Landgate service answered at ${url}: something else gave status ${status}${moved}.`);
    }
    if (status < 500) throw Refusal.from(error);
    throw status === 500 ? new Error(error.message) : new Unreachable(error.message);
  };
}
