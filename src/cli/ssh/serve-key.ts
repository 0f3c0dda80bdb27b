import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type Connection, connect, Unreachable } from '../../protocol/client.js';
import { Refusal, type RefusalBody } from '../../protocol/refusal.js';

/** What git asks for, for `HOST:app.git`, `ssh://HOST/app.git` and the same with `git/` or without `.git`. */
const GIT_COMMAND = /^git[- ](upload-pack|receive-pack) '\/?(?:git\/)?([A-Za-z0-9][\w.-]*?)(?:\.git)?\/?'$/;

function readKeyFile(file: string): Connection {
  try {
    const { url, token } = JSON.parse(new TextDecoder().decode(readFileSync(file))) as Connection;
    return { url: url.trim(), token: token.trim() };
  } catch {
    // The parser's message would quote the file, and so the token.
    throw new Refusal('invalid-token', "This key's token file is missing or damaged.", {
      next: 'A person runs: landgate ssh authorize INSTANCE KEY-FILE',
    });
  }
}

async function relay({ url, token }: Connection, path: string): Promise<void> {
  const { request } = url.startsWith('https:') ? await import('node:https') : await import('node:http');
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/octet-stream',
    'git-protocol': /\bversion=2\b/.test(process.env.GIT_PROTOCOL ?? '') ? 'version=2' : 'version=0',
  };
  const options = { method: 'POST', headers, agent: false };
  const outgoing = url.startsWith('unix:')
    ? request({ ...options, socketPath: url.slice('unix:'.length), path })
    : request(url.replace(/\/+$/, '') + path, options);
  // The server speaks first, so the request must go out before git has sent a byte.
  outgoing.on('error', () => {}).flushHeaders();
  try {
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    if (response.statusCode !== 200) throw Refusal.from(((await json(response)) as { error: RefusalBody }).error);
    process.stdin.pipe(outgoing);
    await pipeline(response, process.stdout, { end: false });
  } catch (cause) {
    if (cause instanceof Refusal) throw cause;
    throw new Unreachable(`The Landgate service did not answer, or ended the session: ${(cause as Error).message}`, {
      cause,
    });
  } finally {
    outgoing.destroy();
    process.stdin.destroy();
  }
}

/** The forced command. It holds no rules and starts nothing: it passes git's bytes to the service, with the key's token. */
export async function serveKey(keyFile: string, asked: string | undefined): Promise<void> {
  const connection = readKeyFile(keyFile);
  const [, service, project] = GIT_COMMAND.exec(asked ?? '') ?? [];
  if (project) return relay(connection, `/git-session/${project}/${service}`);
  const { instance, role } = await connect(connection)('whoami', {});
  throw new Refusal('invalid-request', `This key acts as ${instance} (${role}), and only for git fetch and push.`, {
    next: 'Clone with: git clone USER@HOST:PROJECT.git',
  });
}
