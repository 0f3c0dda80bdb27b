import { chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { codeOf, signIn, visit } from '../console/visitor.js';
import { newUser } from '../support/cli.js';
import { startTeam } from '../support/team.js';

const whoami = (url: string, headers: Record<string, string>) => visit(`${url}/v1/whoami`, headers, {});

test('a link signs in once, and the session needs both its cookie and its key', async () => {
  const team = await startTeam();
  const { url, human, home } = team;
  const link = codeOf(await human.create_console_link());

  const { session, setCookie } = await signIn(url, link);

  expect(setCookie.split('; ')).toEqual(expect.arrayContaining(['HttpOnly', 'SameSite=Strict']));
  expect((await whoami(url, session)).json.instance).toBe('human');
  expect((await signIn(url, link)).code).toBe('invalid-token');
  expect((await whoami(url, { cookie: session.cookie })).status).toBe(401);
  expect((await whoami(url, { ...session, cookie: '' })).status).toBe(401);
  expect((await whoami(url, { ...session, 'landgate-session-key': 'other' })).status).toBe(401);
  expect((await visit(`${url}/git/app.git/info/refs?service=git-upload-pack`, session)).status).toBe(401);
  expect((await visit(`${url}/v1/create_console_link`, session, {})).status).toBe(401);
  expect((await human.read_trail({ kind: 'console.signed-in' })).events).toMatchObject([{ actor: 'human' }]);

  await team.restart();
  expect((await whoami(url, session)).status).toBe(200);
  const record = readFileSync(home.database, 'latin1');
  for (const secret of [session.cookie.split('=')[1], session['landgate-session-key']]) {
    expect(record).not.toContain(secret);
  }

  await visit(`${url}/console/sign-out`, session, {});
  expect((await whoami(url, session)).status).toBe(401);
});

test('a link lasts five minutes, and a session fourteen days', async () => {
  const { url, human } = await startTeam();
  const [early, late] = [codeOf(await human.create_console_link()), codeOf(await human.create_console_link())];
  const start = Date.now();
  onTestFinished(() => void vi.useRealTimers());
  const after = (minutes: number) => vi.setSystemTime(start + minutes * 60_000);

  after(4);
  const { session } = await signIn(url, early);
  after(6);
  expect((await signIn(url, late)).code).toBe('invalid-token');
  after(14 * 24 * 60);
  expect((await whoami(url, session)).status).toBe(200);
  after(14 * 24 * 60 + 5);
  expect((await whoami(url, session)).status).toBe(401);
});

test('only a person signs in, and only for as long as their token is good', async () => {
  const team = await startTeam({ instances: { second: 'human' } });
  const { url, human } = team;

  await expect(team.coder.create_console_link()).rejects.toMatchObject({ code: 'people-only' });
  expect((await signIn(url, { token: await team.tokenOf('coder') })).code).toBe('invalid-token');
  expect((await signIn(url, { token: 'lgp_made-up' })).code).toBe('invalid-token');
  expect((await signIn(url, {})).code).toBe('invalid-request');

  const { id, token } = await human.create_token({ instance: 'human' });
  const revoked = await signIn(url, { token });
  const demoted = await signIn(url, { token: await team.tokenOf('second') });
  expect([revoked.status, demoted.status]).toEqual([200, 200]);
  await human.revoke_token({ id });
  team.editBusiness((business) => {
    business.instances.second.role = 'coder';
  });

  expect((await whoami(url, revoked.session)).code).toBe('invalid-token');
  expect((await whoami(url, demoted.session)).code).toBe('invalid-token');
});

test('landgate console prints the link, and hands it to the browser in a private file', async () => {
  const team = await startTeam();
  const user = newUser();
  onTestFinished(() => user.remove());
  const BROWSER = join(user.root, 'browser');
  writeFileSync(BROWSER, '#!/bin/sh\nprintf %s "$*$LANDGATE_TOKEN" > opened.new && mv opened.new opened\n');
  chmodSync(BROWSER, 0o755);
  const shell = user.shell.with({ LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human'), BROWSER });

  const link = await shell.landgate('console');

  const file = await vi.waitFor(() => readFileSync(join(user.root, 'opened'), 'utf8'), 30_000);
  expect(readFileSync(file, 'utf8')).toContain(`url=${link}"`);
  expect(statSync(file).mode & 0o077).toBe(0);
  expect((await signIn(team.url, codeOf({ url: link }))).status).toBe(200);
  expect(await shell.run('console', 'main')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('such as T-1'),
  });
  expect(await shell.with({ BROWSER: 'no-such-browser' }).run('console')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('/#/sign-in/'),
    stderr: expect.stringContaining('No browser was opened'),
  });
});
