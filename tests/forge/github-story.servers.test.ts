import { createHmac, generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verifyHome } from '../../src/upkeep/verify/verify-home.js';
import { eventAbout } from '../support/events.js';
import type { Team } from '../support/team.js';
import { startGitHub } from './github.js';
import { authorSees, playStory, startFollowing, startStory } from './pull-request-story.js';
import { eventsOf, landFiles, mirrorBecomes, PATIENCE } from './upstream.js';

const sync = (team: Team) => team.human.sync_mirror({ project: 'app' });
const forgeChecks = async (team: Team) =>
  (await team.human.check_health()).checks
    .filter(({ name }) => name.includes('forge'))
    .map(({ state, detail }) => `${state}: ${detail}`);

test('a pull request is sent back, mended and landed, and a bot’s lands by a rule', async () => {
  const github = await startGitHub();
  const team = await startStory(github);
  await playStory(github, team, 'closed');
  await team.stop();
  expect(await verifyHome(team.home.root)).toMatchObject({ ok: true });
});

test('a restart after any write, whether or not the forge made it, posts nothing twice', async () => {
  const github = await startGitHub();
  const team = await startFollowing(github, { project: { strategy: 'squash' } });
  const cut: string[] = [];
  let restarted = Promise.resolve();
  // Each write is first cut off before it is made, and then after.
  const cutOff = (request: string) => {
    cut.push(request);
    restarted = restarted.then(() => team.restart());
    return true;
  };
  github.hooks.trouble = (request) =>
    /^(POST|PATCH) \/repos/.test(request) && cut.length % 2 === 0 && cutOff(request) ? 'hang' : undefined;
  github.hooks.losesAnswer = cutOff;
  const idle = async () => {
    for (let last; last !== restarted; ) await (last = restarted);
  };

  const number = await github.open('guest', 'One', { 'a.txt': 'a' });
  await sync(team).catch(() => {});
  await authorSees(github, number, 'pending', /waits for a review/);
  github.hooks.trouble = () => undefined;
  github.hooks.losesAnswer = () => false;
  await idle();
  const work = await team.approve((await team.human.show_task({ task: 'T-1' })).rounds[0] as never);
  await authorSees(github, number, 'pending', /It is approved/);
  const before = github.state.statuses.length;
  const once = new Set<string>();
  github.hooks.losesAnswer = (request) => !once.has(request) && !!once.add(request) && cutOff(request);
  await team.land(work);
  await authorSees(github, number, 'success', /It landed as/, 'closed');
  await idle();
  await sync(team);

  const kinds = new Set(cut.map((request) => request.replace(/\/repos\/acme\/app|\/[0-9a-f]+\b/g, '')));
  expect([...kinds]).toEqual(['POST /statuses', 'POST /issues/comments', 'PATCH /issues/comments', 'PATCH /pulls']);
  const said = github.state.statuses.map(({ description }) => description);
  expect(said).toEqual([...new Set(said)]);
  expect(said.slice(before)).toEqual([expect.stringContaining('It landed')]);
  expect((await team.human.list_tasks({ state: 'all' })).tasks).toHaveLength(1);
  expect(await eventsOf(team, 'candidate.submitted')).toHaveLength(1);
});

test('an outage and a rate limit delay no landing, and the forge is brought up to date after them', async () => {
  const github = await startGitHub();
  const team = await startFollowing(github);
  for (const name of ['a', 'b', 'c']) await github.open('guest', name, { [name]: name });
  expect((await sync(team)).forge?.pullRequests.map(({ task }) => task)).toEqual(['T-1', 'T-2', 'T-3']);
  const landing = async (task: string) => team.land(await team.approve({ task, candidate: `${task}/1` } as never));

  github.hooks.trouble = () => 'hang';
  const stalled = sync(team).catch(() => {});
  expect(await landing('T-1')).toMatchObject({ state: 'landed' });
  github.hooks.trouble = (request) => (request.includes('.git/') ? undefined : { status: 503 });
  await team.restart();
  await stalled;
  await eventAbout(team, 'app', 'forge.failed');
  await mirrorBecomes(team, { state: 'current' });
  expect((await team.human.show_inbox()).items).toContainEqual(
    expect.objectContaining({
      kind: 'mirror',
      summary: expect.stringMatching(/^Following the pull requests fails: .* 503/),
    }),
  );

  const asked: number[] = [];
  const reset = Math.ceil(Date.now() / 1000) + 3;
  const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(reset) };
  github.hooks.trouble = (request) =>
    !request.includes('.git/') && asked.push(Date.now()) && Date.now() < reset * 1000
      ? { status: 403, headers }
      : undefined;
  expect((await sync(team)).forge?.failure).toContain('asks for a rest until');
  await sync(team);
  expect(await landing('T-2')).toMatchObject({ state: 'landed' });
  await authorSees(github, 1, 'success', /It landed/, 'merged');
  await authorSees(github, 2, 'success', /It landed/, 'merged');
  expect(asked.filter((at) => at < reset * 1000)).toHaveLength(1);
  await eventAbout(team, 'app', 'forge.recovered');
  expect(await eventsOf(team, 'forge.failed')).toHaveLength(1);
  expect(await github.seen(3)).toMatchObject({ state: 'open', status: 'pending' });
});

test('a signed webhook makes the service look now, and no other does', async () => {
  const github = await startGitHub();
  const team = await startFollowing(github);
  const webhookSecret = 'sixteen-or-more-characters';
  const { webhookUrl } = await team.human.set_forge({ project: 'app', webhookSecret });
  await sync(team);
  const body = JSON.stringify({ padding: 'é'.repeat(1_000_000) });
  const post = async (url: string, key: string) => {
    const headers = { 'x-hub-signature-256': `sha256=${createHmac('sha256', key).update(body).digest('hex')}` };
    const response = await fetch(url, { method: 'POST', body, headers });
    return [response.status, await response.text()];
  };

  await github.open('guest', 'One', { 'a.txt': 'a' });
  const refused = await post(webhookUrl!, 'another key');
  expect(refused[0]).toBe(401);
  expect(await post(`${team.url}/forge/none`, '')).toEqual(refused);
  expect((await team.human.list_tasks()).tasks).toEqual([]);
  expect(await post(webhookUrl!, webhookSecret)).toEqual([204, '']);
  await authorSees(github, 1, 'pending', /waits for a review/);
  expect(readFileSync(team.home.business, 'utf8') + JSON.stringify(await team.human.read_trail())).not.toContain(
    webhookSecret,
  );
});

test('an App’s token serves git and the API, and is renewed before it expires', async () => {
  const github = await startGitHub();
  const team = await startFollowing(github);
  const { privateKey: key, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const privateKey = String(key.export({ type: 'pkcs1', format: 'pem' })).replaceAll('\n', '\r\n');
  const permissions = { contents: 'write', pull_requests: 'write', statuses: 'write', checks: 'read' };
  github.state.app = { id: 42, key: publicKey, permissions, tokenMs: 6000 };
  const setApp = (app: object) => team.human.set_forge({ project: 'app', app: { id: '42', privateKey, ...app } });
  await expect(setApp({ privateKey: 'not a key' })).rejects.toThrow('not an RSA private key');
  expect(await sync(team)).toMatchObject({ state: 'current' });

  github.state.tokens.delete('personal-token');
  expect(await setApp({})).toMatchObject({ appId: '42' });
  expect(await sync(team)).toMatchObject({ failure: null, forge: { failure: null } });
  expect(await forgeChecks(team)).toContain('failed: The App lacks these permissions: workflows write.');
  github.state.app.tokenMs = 3_600_000;
  await expect.poll(() => Math.min(...github.state.tokens.values()) < Date.now(), PATIENCE).toBe(true);
  const failures = (await eventsOf(team, 'mirror.failed,forge.failed')).length;
  const commit = await landFiles(team, { 'a.txt': 'a' });
  await expect.poll(github.tip, PATIENCE).toBe(commit);
  expect(await eventsOf(team, 'mirror.failed,forge.failed')).toHaveLength(failures);

  const [token = ''] = [...github.state.tokens.keys()].slice(-1);
  github.state.tokens.clear();
  const { forge } = await sync(team);
  expect(forge?.failure).toMatch(/401: Bad credentials: \*\*\*/);
  expect(await sync(team)).toMatchObject({ failure: null, forge: { failure: null } });
  expect(JSON.stringify(await team.human.read_trail())).not.toContain(token);

  await team.human.set_forge({ project: 'app', mirror: { url: github.url.replace('127.0.0.1', 'localhost') } });
  expect((await sync(team)).failure).toContain('give it again');
  await team.human.remove_project({ project: 'app' });
  expect(() => readFileSync(join(team.home.root, 'forge', 'app.secrets.json'))).toThrow('ENOENT');
});

test('doctor checks the token’s scopes and the branch rule', async () => {
  const github = await startGitHub();
  const team = await startFollowing(github);
  github.state.scopes = 'repo';
  expect(await forgeChecks(team)).toEqual([
    expect.stringMatching(/^failed: .*scope workflow/),
    expect.stringMatching(/^warning: No ruleset/),
  ]);

  Object.assign(github.state, { scopes: 'repo, workflow', bypass: 'never' });
  github.state.rules = ['deletion', 'non_fast_forward', 'update'].map((type) => ({ type, ruleset_id: 5 }));
  expect(await forgeChecks(team)).toEqual([
    expect.stringMatching(/^ok/),
    expect.stringMatching(/^failed: .*bypass list/),
  ]);
  github.state.bypass = 'always';
  expect(await forgeChecks(team)).toEqual([
    expect.stringMatching(/^ok/),
    expect.stringMatching(/^ok: A ruleset restricts/),
  ]);

  await team.human.set_forge({ project: 'app', credential: null });
  expect(await forgeChecks(team)).toEqual([expect.stringMatching(/^failed: No token is kept/)]);
});
