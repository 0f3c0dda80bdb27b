import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { startService } from '../../src/server/start-service.js';
import { codeOf, signIn, visit } from '../console/visitor.js';
import { startTeam } from '../support/team.js';

test('the page and its files come with a strict policy, and nothing else on disk is served', async () => {
  const { url } = await startTeam();

  const page = await visit(url);
  const script = await visit(`${url}/console/main.js`);

  const policy = String(page.headers['content-security-policy']);
  expect(policy.split('; ')).toEqual(
    expect.arrayContaining([
      "default-src 'none'",
      "script-src 'self'",
      "frame-ancestors 'none'",
      "trusted-types 'none'",
    ]),
  );
  expect(policy.replace("img-src 'self' data:", '')).not.toMatch(/unsafe|\*|https?:|data:/);
  expect(script.headers).toMatchObject({
    'content-type': 'text/javascript; charset=utf-8',
    'x-content-type-options': 'nosniff',
  });
  expect((await visit(`${url}/console/main.js`, { 'if-none-match': String(script.headers.etag) })).status).toBe(304);
  expect((await visit(`${url}/console/..%2F..%2Fpackage.json`)).status).toBe(404);
});

test('a request from another site, or under a foreign name, is refused and changes nothing', async () => {
  const team = await startTeam();
  const { url, human } = team;
  const { port } = new URL(url);
  const token = await team.tokenOf('human');
  const { session } = await signIn(url, { token });
  const pause = (headers: Record<string, string>) =>
    visit(`${url}/v1/pause_branch`, headers, { project: 'app', branch: 'main' });
  const cases: [Record<string, string>, string][] = [
    [{ origin: 'https://other.example' }, 'cross-site'],
    [{ origin: 'http://127.0.0.1:1' }, 'cross-site'],
    [{ origin: 'null' }, 'cross-site'],
    [{ 'sec-fetch-site': 'cross-site' }, 'cross-site'],
    [{ 'sec-fetch-site': 'same-site' }, 'cross-site'],
    [{ host: `other.example:${port}`, origin: `http://other.example:${port}` }, 'foreign-host'],
    [{ host: `127.0.0.1.other.example:${port}`, 'sec-fetch-site': 'same-origin' }, 'foreign-host'],
  ];

  for (const [headers, code] of cases) {
    const answers = [
      await pause({ ...session, ...headers }),
      await pause({ authorization: `Bearer ${token}`, ...headers }),
      await signIn(url, { token }, headers),
    ];
    expect(
      answers.map((answer) => answer.code),
      JSON.stringify(headers),
    ).toEqual([code, code, code]);
  }
  expect((await pause({ ...session, host: `other.example:${port}` })).code).toBe('foreign-host');
  expect((await visit(url, { host: 'other.example' })).code).toBe('foreign-host');
  expect((await human.read_trail({ kind: 'branch.paused' })).events).toEqual([]);
  const { events } = await human.read_trail({ kind: 'action.refused' });
  expect(new Set(events.map(({ body }) => body.code))).toEqual(new Set(['cross-site', 'foreign-host']));

  for (const host of ['localhost', '[::1]']) expect((await visit(url, { host: `${host}:${port}` })).status).toBe(200);
  expect((await visit(url, { 'sec-fetch-site': 'cross-site' })).status).toBe(200);
  expect((await pause({ ...session, origin: url, 'sec-fetch-site': 'same-origin' })).json.paused).toBe(true);
  const agent = { authorization: `Bearer ${await team.tokenOf('coder')}`, host: 'build-box.example' };
  expect((await visit(`${url}/v1/whoami`, agent, {})).status).toBe(200);
});

test('the public URL names the console behind a proxy, where the cookie is Secure', async () => {
  const team = await startTeam();
  await team.stop();
  const service = await startService({ home: team.home.root, port: 0, publicUrl: 'https://gate.example/' });
  onTestFinished(() => service.stop());
  const { url } = service;
  const person = connect({ url, token: await team.tokenOf('human') });
  const origin = 'https://gate.example';

  for (const proxied of [{ origin, host: 'gate.example' }, { origin }] as Record<string, string>[]) {
    const link = await person('create_console_link', {});
    const { session, setCookie } = await signIn(url, codeOf(link), proxied);

    expect(link.url).toMatch(/^https:\/\/gate\.example\/#\/sign-in\/[\w-]{43}$/);
    expect(setCookie.split('; ')).toContain('Secure');
    expect((await visit(`${url}/v1/whoami`, { ...session, ...proxied }, {})).status).toBe(200);
  }
});
