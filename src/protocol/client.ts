import type { IncomingMessage, RequestOptions } from 'node:http';
import { text } from 'node:stream/consumers';
import type { OperationName, Output, Request } from './operations.js';
import { Refusal, type RefusalBody } from './refusal.js';
import { shortSocketPath } from './socket-path.js';

export type { OperationName, Output, Request };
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
      ? request({ ...options, socketPath: socket.path, path }, resolve).on('close', socket.close)
      : request(url.replace(/\/+$/, '') + path, options, resolve);
    outgoing.on('error', reject).end(body);
  });
}

/** A typed caller of every operation. It throws `Refusal` for a "no" and `Unreachable` for no answer. */
export function connect({ url, token }: Connection): Call {
  return async <Name extends OperationName>(operation: Name, input: Request<Name>, options: CallOptions = {}) => {
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      ...(options.idempotencyKey && { 'idempotency-key': options.idempotencyKey }),
    };
    let response: IncomingMessage;
    let answer: { error?: RefusalBody };
    try {
      const request = { method: 'POST', headers, signal: options.signal, agent: false };
      response = await post(url, `/v1/${operation}`, request, JSON.stringify(input));
      answer = JSON.parse(await text(response));
    } catch (cause) {
      options.signal?.throwIfAborted();
      throw new Unreachable(`No Landgate service answered at ${url}: ${(cause as Error).message}`, { cause });
    }
    const status = response.statusCode ?? 500;
    if (status === 200) return answer as Output<Name>;
    if (status < 500 && answer.error?.code) throw Refusal.from(answer.error);
    const Failure = status === 500 ? Error : Unreachable;
    throw new Failure(answer.error?.message ?? `${url} answered with status ${status}.`);
  };
}
