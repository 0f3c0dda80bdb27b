import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { packet } from '../../../src/git-socket/push/transport.js';
import { startTeam, type Team } from '../../support/team.js';
import { latestEvent, refsOf } from './refused-push.js';

const SLOW = { timeout: 60_000, interval: 20 };
const isReceiving = (team: Team) =>
  readdirSync(join(team.bare.folder, 'objects')).some((name) => name.startsWith('tmp_objdir-'));

/** Sends half of what git would send to make the branch `work`, and waits until the service is reading it. */
async function halfAPush(team: Team, token: string) {
  const checkout = await team.clone();
  const commit = await checkout.commit({ noise: randomBytes(20_000) });
  const name = await checkout.git('pack-objects', '--quiet', '--all', '.git/sent');
  const body = Buffer.concat([
    packet(`${'0'.repeat(40)} ${commit} refs/heads/work\0report-status side-band-64k`),
    Buffer.from('0000'),
    readFileSync(join(checkout.folder, `.git/sent-${name}.pack`)),
  ]);
  const sending = request(`${team.url}/git/app.git/git-receive-pack`, { method: 'POST', auth: `coder:${token}` });
  const answer = once(sending, 'response')
    .then(([response]) => text(response))
    .catch(String);
  sending.write(body.subarray(0, 10_000));
  await vi.waitUntil(() => isReceiving(team), SLOW);
  return { commit, sending, answer, rest: body.subarray(10_000) };
}

test('a push that is under way holds up no landing, and is taken when it ends', async () => {
  const team = await startTeam();
  const work = await team.approved({ 'a.txt': 'a' });
  const { commit, sending, answer, rest } = await halfAPush(team, await team.tokenOf('coder'));

  await team.land(work);
  sending.end(rest);

  expect(await answer).toContain('ok refs/heads/work');
  expect(await team.tip('work')).toBe(commit);
});

test('a token that is revoked during the upload pushes nothing', async () => {
  const team = await startTeam();
  const refs = await refsOf(team);
  const { id, token } = await team.human.create_token({ instance: 'coder' });
  const { sending, answer, rest } = await halfAPush(team, token);

  await team.human.revoke_token({ id });
  sending.end(rest);

  expect(await answer).toContain('landgate: invalid-token: ');
  expect(await refsOf(team)).toBe(refs);
  expect(await latestEvent(team, 'action.refused')).toMatchObject({ actor: 'coder', body: { code: 'invalid-token' } });
});

test('a push that is cut off, by its caller or by a stop of the service, leaves nothing', async () => {
  const team = await startTeam();
  const refs = await refsOf(team);

  for (const cut of [({ sending }) => sending.destroy(), () => team.restart()]) {
    const push = await halfAPush(team, await team.tokenOf('coder'));

    await cut(push);

    await vi.waitUntil(() => !isReceiving(team), SLOW);
    expect(await refsOf(team)).toBe(refs);
    expect((await team.bare.attempt('cat-file', '-e', push.commit)).ok).toBe(false);
  }
  await (await team.clone()).git('push', await team.remote('cto'), 'HEAD:refs/heads/work');
});

test('a request that is not smart HTTP gets no file of the repository, and harms nothing', async () => {
  const team = await startTeam();
  const authorization = `Bearer ${await team.tokenOf('coder')}`;
  const ask = (path: string, body?: string, headers = {}) =>
    fetch(`${team.url}/git/${path}`, { method: body ? 'POST' : 'GET', body, headers: { authorization, ...headers } });

  for (const [path, body, status] of [
    ['app.git/HEAD', undefined, 404],
    ['app.git/info/refs', undefined, 400],
    ['app.git/git-upload-archive', '0000', 400],
    ['..%2Frepos%2Fapp.git/info/refs?service=git-upload-pack', undefined, 404],
  ] as const) {
    expect((await ask(path, body)).status, path).toBe(status);
  }
  for (const service of ['git-upload-pack', 'git-receive-pack']) {
    expect(await (await ask(`app.git/${service}`, 'not git')).text()).toBe('');
    expect(await (await ask(`app.git/${service}`, 'not gzip', { 'content-encoding': 'gzip' })).text()).toBe('');
  }
  expect(await team.submit({ 'a.txt': 'a' })).toMatchObject({ candidate: 'T-1/1' });
});
