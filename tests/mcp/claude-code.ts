import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { startProgram } from '../support/cli.js';

/** What the model answers: words, which end its turn, or the call of one tool. */
export type Turn = string | { tool: string; input: object };

function streamOf(turn: Turn, number: number): string {
  const says = typeof turn === 'string';
  const block = says
    ? { type: 'text', text: '' }
    : { type: 'tool_use', id: `toolu_${number}`, name: turn.tool, input: {} };
  const delta = says
    ? { type: 'text_delta', text: turn }
    : { type: 'input_json_delta', partial_json: JSON.stringify(turn.input) };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${number}`, type: 'message', role: 'assistant', model: 'mock', content: [], usage };
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: says ? 'end_turn' : 'tool_use' }, usage },
    { type: 'message_stop' },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join('');
}

/** A mock of the Messages API that gives these turns in order. As the only proxy, it also lets no other request out. */
export async function startModel(turns: Turn[]) {
  const requests: any[] = [];
  const answer = async (request: IncomingMessage, response: ServerResponse) => {
    const body = await text(request);
    if (!/^\/v1\/messages(\?|$)/.test(request.url ?? '')) return void response.writeHead(404).end();
    const number = requests.push(JSON.parse(body));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(streamOf(turns[number - 1] ?? 'The script has ended.', number));
  };
  const server = createServer((request, response) => void answer(request, response));
  server.on('connect', (_, socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** One session of Claude Code, which takes nothing from this process's environment. It prints its events as JSON lines. */
export function startClaude(prompt: string, { cwd, home, url }: { cwd: string; home: string; url: string }) {
  // A `claude` on the PATH is never used, since it may be set up to reach a real account.
  const program = process.env.CLAUDE_UNDER_TEST;
  if (!program) throw new Error('Set CLAUDE_UNDER_TEST to the path of Claude Code, as .ci/run does.');
  mkdirSync(home, { recursive: true });
  const env = {
    HOME: home,
    TMPDIR: home,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'not-a-key',
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: '127.0.0.1',
    no_proxy: '127.0.0.1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_AUTOUPDATER: '1',
  };
  const output = ['--output-format', 'stream-json', '--verbose', '--include-hook-events'];
  const session = startProgram([program, '--print', prompt, '--permission-mode', 'acceptEdits', ...output], {
    cwd,
    env,
  });
  session.child.stdin.end();
  onTestFinished(async () => {
    session.child.kill();
    await session.ended;
  });
  return session;
}
