import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';

/** A request as a browser would send it. `fetch` lets nobody set Host. */
export async function visit(url: string, headers: Record<string, string> = {}, body?: object) {
  const sent = request(url, { method: body ? 'POST' : 'GET', headers, agent: false }).end(body && JSON.stringify(body));
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  const answer = await text(response);
  const json = response.headers['content-type']?.startsWith('application/json') ? JSON.parse(answer) : undefined;
  return { status: response.statusCode, headers: response.headers, text: answer, json, code: json?.error?.code };
}

/** Signs in, and gives the headers that prove the session. */
export async function signIn(url: string, proof: object, headers?: Record<string, string>) {
  const answer = await visit(`${url}/console/sign-in`, headers, proof);
  const [setCookie = ''] = answer.headers['set-cookie'] ?? [];
  const session = { cookie: setCookie.split(';')[0] ?? '', 'landgate-session-key': answer.json.key ?? '' };
  return { ...answer, setCookie, session };
}

export const codeOf = (link: { url: string }) => ({ code: link.url.split('/').at(-1) ?? '' });
