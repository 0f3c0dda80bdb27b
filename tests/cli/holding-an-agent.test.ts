import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { Shell } from '../support/cli.js';
import { startTeam, type Team, YES_OR_NO } from '../support/team.js';

/** `landgate pending --wait` behind a proxy, which tells when the command waits and when it finds the service down. */
async function hold(team: Team, instance: string, ...flags: string[]) {
  const proxy = createServer((asked, answer) => {
    const onward = request(team.url + asked.url, { method: 'POST', headers: asked.headers }, (reply) => {
      reply.pipe(answer.writeHead(reply.statusCode ?? 500));
    });
    onward.on('error', () => proxy.emit('down', answer.writeHead(502).end()));
    asked.on('data', (body) => String(body).includes('"wait":true') && proxy.emit('waiting')).pipe(onward);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const env = { ...process.env, LANDGATE_URL: url, LANDGATE_TOKEN: await team.tokenOf(instance) };
  const { child, ended } = new Shell({ cwd: team.root, env }).start('pending', '--wait', ...flags);
  onTestFinished(() => {
    child.kill();
    proxy.close().closeAllConnections();
  });
  const until = async (event: string) =>
    expect(await Promise.race([once(proxy, event).then(() => event), ended])).toBe(event);
  return { ended, until };
}

const FREE = { status: 0, stdout: '', stderr: '' };

test('an agent is held through a restart until its work needs it, and again until it lands', async () => {
  const team = await startTeam();
  const work = await team.submit({ 'a.txt': 'a' });

  const first = await hold(team, 'coder');
  await first.until('waiting');
  await Promise.all([first.until('down'), team.stop()]);
  await team.restart();
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'changes', reason: 'Again' });
  expect(await first.ended).toMatchObject({ status: 1, stdout: expect.stringContaining(`${work.task} waits on you`) });

  const again = await team.submit({ 'a.txt': 'b' }, { branch: work.branch });
  const second = await hold(team, 'coder');
  await second.until('waiting');
  await team.land(await team.approve(again));
  expect(await second.ended).toEqual(FREE);
});

test("a hold ends at once with nothing in flight, at its time limit, and when the agent's token ends", async () => {
  const team = await startTeam();
  await team.submit({ 'a.txt': 'a' });
  const env = { ...process.env, LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('coder') };

  expect(await new Shell({ cwd: team.root, env }).run('pending')).toEqual(FREE);
  expect(await (await hold(team, 'cto')).ended).toEqual(FREE);
  expect(await (await hold(team, 'coder', '--wait-seconds', '0.3')).ended).toEqual(FREE);

  const held = await hold(team, 'coder');
  await held.until('waiting');
  await team.human.revoke_instance({ instance: 'coder' });
  expect(await held.ended).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('token') });

  await team.stop();
  expect(await (await hold(team, 'cto', '--wait-seconds', '0.3')).ended).toMatchObject({ status: 3, stdout: '' });
});

test('a wait on the inbox ends with a message, the answer to a raise, or the loss of the task', async () => {
  const team = await startTeam({ instances: { 'coder-2': 'coder' } });
  const after = async (act: () => Promise<unknown>) => {
    const waiting = team.coder.show_inbox({ wait: true, waitSeconds: 600 });
    await team.coder.whoami();
    await act();
    const inbox = await waiting;
    await team.coder.receive_messages({ ack: (await team.coder.receive_messages()).messages.map(({ id }) => id) });
    return inbox;
  };

  const { id: decision } = await team.coder.raise_decision({ ...YES_OR_NO, action: 'deploy', target: 'staging' });
  expect(await after(() => team.human.send_message({ to: 'coder', class: 'REQUEST', body: 'Hello' }))).toMatchObject({
    items: [{ kind: 'message' }],
    inFlight: [decision],
  });
  expect(await after(() => team.human.resolve_decision({ decision, choice: 'yes' }))).toMatchObject({
    items: [{ kind: 'message' }],
    inFlight: [],
  });
  const { task } = await team.submit({ 'a.txt': 'a' });
  expect((await after(() => team.human.task_reassign({ task, to: 'coder-2' }))).inFlight).toEqual([]);
});
