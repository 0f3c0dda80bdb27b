import { createHmac } from 'node:crypto';
import { on, once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startTeam, type Team, YES_OR_NO } from '../support/team.js';

const secret = 'a secret of some length';

/** A receiver on loopback. `next` answers the next post with a status, and gives what was posted. */
async function startReceiver() {
  const server = createServer();
  const posts = on(server, 'request');
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  async function next(status = 200) {
    const [request, response] = (await posts.next()).value;
    const body = await text(request);
    await once(response.writeHead(status, { location: '/elsewhere' }).end(), 'finish');
    const notice = JSON.parse(body);
    return { request, body, notice, subjects: notice.items.map((item: { subject: string }) => item.subject) };
  }
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hook`, next };
}

async function teamWith(notify: object) {
  const team = await startTeam();
  team.editBusiness((business) => Object.assign(business, { notify }));
  return team;
}

const askToDeploy = (team: Team, question = 'Deploy?') =>
  team.coder.raise_decision({ ...YES_OR_NO, action: 'deploy', target: 'app', question });

const failures = async (team: Team) =>
  (await team.human.read_trail({ kind: 'notify.failed', wait: true })).events.map(({ body }) => body);

test('a webhook gets a signed notice of what waits on a person, once, also across a restart', async () => {
  const receiver = await startReceiver();
  const team = await teamWith({ webhook: { url: receiver.url, secret } });
  await team.coder.send_message({ to: 'cto', class: 'REQUEST', body: 'Not for a person.' });
  await askToDeploy(team, '@everyone <b>deploy</b>');

  const { request, body, notice } = await receiver.next();

  const signed = createHmac('sha256', secret).update(`${request.headers['landgate-timestamp']}.${body}`);
  expect(request.headers['landgate-signature']).toBe(`sha256=${signed.digest('hex')}`);
  expect(notice).toMatchObject({
    person: 'human',
    text: `Waiting on human: decision D-1. ${team.url}/#/decisions/D-1`,
    items: [{ kind: 'decision', subject: 'D-1', summary: expect.stringContaining('<b>deploy</b>') }],
  });

  await askToDeploy(team);
  expect((await receiver.next()).subjects).toEqual(['D-2']);
  await askToDeploy(team);
  await receiver.next(503);
  await team.restart();
  expect((await receiver.next()).subjects).toEqual(['D-3']);
});

test('a notice that was not taken is sent again, without what was dealt with meanwhile', async () => {
  const receiver = await startReceiver();
  const team = await teamWith({ webhook: { url: receiver.url, secret } });
  await askToDeploy(team);
  const first = receiver.next(307);
  expect(await failures(team)).toEqual([{ channel: 'webhook', message: 'The webhook answered with status 307.' }]);
  await first;
  await team.human.resolve_decision({ decision: 'D-1', choice: 'no' });
  await askToDeploy(team);

  let post = await receiver.next();
  while (!post.subjects.includes('D-2')) post = await receiver.next();

  expect(post.subjects).toEqual(['D-2']);
  expect(post.request.url).toBe('/hook');
});

test("a command reads the notice, never runs an agent's words, and does not wait for a broken webhook", async () => {
  const team = await teamWith({
    command: '{ echo "$LANDGATE_NOTICE"; cat; } > notice.new && mv notice.new notice',
    webhook: { url: (await startReceiver()).url, secret: { fromEnv: 'NOT_SET_ANYWHERE' } },
  });
  await askToDeploy(team, '$(touch ran) `touch ran`');

  const written = await vi.waitFor(() => readFileSync(join(team.home.root, 'notice'), 'utf8'), 30_000);

  const [line, json = ''] = written.split('\n');
  expect(line).toBe(`Waiting on human: decision D-1. ${team.url}/#/decisions/D-1`);
  expect(JSON.parse(json).items[0].summary).toContain('$(touch ran)');
  expect(existsSync(join(team.home.root, 'ran'))).toBe(false);
  expect(await failures(team)).toMatchObject([{ channel: 'webhook', message: expect.stringContaining('not set') }]);
});

test('a command that fails is in the trail, and one that hangs does not keep the service from stopping', async () => {
  const team = await teamWith({ command: 'test -e tried && { touch hangs; exec sleep 600; }; touch tried; exit 3' });
  await askToDeploy(team);

  expect(await failures(team)).toEqual([{ channel: 'command', message: 'The command ended with status 3.' }]);
  await vi.waitUntil(() => existsSync(join(team.home.root, 'hangs')), 30_000);
  await team.stop();
});

test('a mistake in notify names its key', async () => {
  const team = await startTeam();
  const cases: [object, string][] = [
    [{}, 'expected a command, a webhook or both'],
    [{ webhook: { url: 'ftp://chat.example', secret } }, 'notify.webhook.url'],
    [{ webhook: { url: 'https://chat.example', secret: 'short' } }, 'notify.webhook.secret'],
  ];
  for (const [notify, problem] of cases) {
    team.editBusiness((business) => Object.assign(business, { notify }));
    expect((await team.human.show_inbox()).items).toMatchObject([{ summary: expect.stringContaining(problem) }]);
  }
});
