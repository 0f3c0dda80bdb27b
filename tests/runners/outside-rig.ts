import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { startMirrored } from '../forge/upstream.js';
import { PATIENCE } from './worker-rig.js';

export const SECRET = 'sixteen-or-more-characters';

interface Delivery {
  headers: IncomingHttpHeaders;
  body: string;
  message: any;
}

/** A CI's webhook endpoint. `answer` gives the status for each delivery. */
export async function startReceiver(answer: (delivery: Delivery) => number | Promise<number> = () => 204) {
  const deliveries: Delivery[] = [];
  const receive = async (request: IncomingMessage, response: ServerResponse) => {
    const body = await text(request);
    const delivery = { headers: request.headers, body, message: JSON.parse(body) };
    deliveries.push(delivery);
    response.writeHead(await answer(delivery), { location: '/elsewhere' }).end();
  };
  const server = createServer((request, response) => void receive(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/hook?key=private-part`;
  return {
    deliveries,
    gate: (runner = {}, more = {}) => ({
      steps: [{ name: 'test', run: 'npm test' }],
      runner: { kind: 'webhook', url, secret: SECRET, ...runner },
      ...more,
    }),
    async delivery(event: string, run: string) {
      const find = () => deliveries.find(({ message }) => message.event === `gate.${event}` && message.run === run);
      await expect.poll(find, PATIENCE).toBeDefined();
      return find()!;
    },
  };
}

/** A mirrored project whose runs are announced as branches upstream. */
export async function startStaged() {
  const { team, upstream } = await startMirrored();
  team.editBusiness(({ projects }) => {
    Object.assign(projects.app.gate, { steps: [{ name: 'test', run: 'npm test' }], runner: { kind: 'staging' } });
  });
  const staged = (pattern = 'landgate') =>
    upstream.git('for-each-ref', '--format=%(objectname)', `refs/heads/${pattern}`);
  return {
    team,
    upstream,
    nothingStaged: () => expect.poll(() => staged(), PATIENCE).toBe(''),
    stagedCommit: async (run: string) => {
      await expect.poll(() => staged(`landgate/${run}`), PATIENCE).not.toBe('');
      return staged(`landgate/${run}`);
    },
  };
}
