import { once } from 'node:events';
import { statSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import Database from 'better-sqlite3';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { LIMITS, REFUSAL_EVENTS } from '../../src/protocol/limits.js';
import { verifyHome } from '../../src/upkeep/verify/verify-home.js';
import { setLimits } from '../support/limits.js';
import { startTeam, type Team } from '../support/team.js';

// Each allowance is used up call by call, and its size makes no difference to what happens at its end.
beforeEach(() => {
  setLimits(LIMITS, { failedLoginsPerMinute: 30, refusedLandingsPerCandidatePerHour: 5 });
  setLimits(REFUSAL_EVENTS, { perHour: 40, alikePerHour: 10 });
});

const HOUR_MS = 3_600_000;
const letters = (length: number) => 'x'.repeat(length);
const refusalOf = (call: Promise<unknown>) => call.then(() => undefined).catch((error) => error);

/** The clock stands still, so that a slow machine never runs into the next minute. */
const stopTheClock = () => vi.useFakeTimers({ toFake: ['Date'] });
afterEach(() => void vi.useRealTimers());

function post({ url }: Team, operation: string, token: string, body = '{}', headers = {}) {
  return fetch(`${url}/v1/${operation}`, {
    method: 'POST',
    body,
    headers: { authorization: `Bearer ${token}`, ...headers },
  });
}

function rowsIn({ home }: Team) {
  const database = new Database(home.database, { readonly: true });
  const tables = database.prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
  const counts = tables.map((table) => [table, database.prepare(`SELECT count(*) FROM ${table}`).pluck().get()]);
  database.close();
  return Object.fromEntries(counts);
}

test('a field is taken at its limit, and refused one past it with its name and the limit', async () => {
  const team = await startTeam();
  const { candidate } = await team.submit({ a: 'a' });
  const comments = (count: number) => Array.from({ length: count }, () => ({ path: 'a', line: 1, body: 'Why?' }));
  const { human } = team;
  team.editBusiness((business) => Object.assign(business.projects.app, { protect: ['main', 'x*'] }));
  const fields: [string, number, (size: number) => Promise<unknown>][] = [
    ['title', LIMITS.titleLength, (size) => human.task_create({ project: 'app', title: letters(size) })],
    ['body', LIMITS.textLength, (size) => human.send_message({ to: 'pm', class: 'REQUEST', body: '€'.repeat(size) })],
    [
      'reason',
      LIMITS.textLength,
      (size) => human.give_verdict({ candidate, verdict: 'changes', reason: letters(size) }),
    ],
    [
      'comments',
      LIMITS.commentsPerVerdict,
      (size) => human.give_verdict({ candidate, verdict: 'approve', comments: comments(size) }),
    ],
    [
      'paths.0',
      LIMITS.pathLength,
      (size) => human.search_files({ candidate, pattern: 'a', paths: ['a'.padEnd(size, '/')] }),
    ],
    [
      'branch',
      LIMITS.branchNameLength,
      (size) => human.create_branch({ project: 'app', branch: letters(size), commit: 'main' }),
    ],
  ];
  for (const [field, limit, call] of fields) {
    expect(await refusalOf(call(limit)), field).toBeUndefined();
    expect(await refusalOf(call(limit + 1)), field).toMatchObject({
      code: 'invalid-request',
      message: expect.stringMatching(new RegExp(`: ${field}: .*${limit.toLocaleString('en')}`)),
    });
  }
});

test('a request that is too large is refused before it has all been sent', async () => {
  const team = await startTeam();
  const token = await team.tokenOf('coder');
  expect((await post(team, 'whoami', token, '{}'.padEnd(LIMITS.requestBytes))).status).toBe(200);

  for (const [headers, sent] of [
    [{ 'content-length': LIMITS.requestBytes + 1 }, 1],
    [{ 'transfer-encoding': 'chunked' }, LIMITS.requestBytes + 1],
  ] as const) {
    const outgoing = request(`${team.url}/v1/whoami`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, ...headers },
    });
    outgoing.write(' '.repeat(sent));
    const [response] = await once(outgoing, 'response');
    expect(JSON.parse(await text(response)).error).toMatchObject({
      code: 'limit-exceeded',
      message: `A request may have ${LIMITS.requestBytes} bytes.`,
    });
    outgoing.destroy();
  }
});

test("an instance's waiting calls are limited, and one that hangs up frees its place", async () => {
  const team = await startTeam();
  const hangUp = new AbortController();
  const wait = (signal?: AbortSignal) =>
    team.coder.call('receive_messages', { wait: true, waitSeconds: 600 }, { signal });
  const signals = Array.from({ length: LIMITS.waitersPerInstance + 1 }, () => AbortSignal.any([hangUp.signal]));
  const calls = signals.map((signal) => refusalOf(wait(signal)));

  expect(await Promise.race(calls)).toMatchObject({ code: 'limit-exceeded', next: 'Ask without wait.' });
  const briefly = { wait: true, waitSeconds: 0.01 };
  await team.coder.receive_messages();
  await team.pm.receive_messages(briefly);

  hangUp.abort();
  expect((await Promise.all(calls)).filter(({ code }) => code === 'limit-exceeded')).toHaveLength(1);
  await vi.waitFor(() => team.coder.receive_messages(briefly), { timeout: 60_000 });
});

test('bad tokens are turned away for the rest of the minute, and a good one from the same address passes', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  stopTheClock();
  for (let sent = 0; sent < LIMITS.failedLoginsPerMinute; sent++) {
    const response = await post(team, 'whoami', `mistyped-${sent}`);
    expect([response.status, await response.json()]).toMatchObject([401, { error: { code: 'invalid-token' } }]);
  }

  const response = await post(team, 'whoami', 'mistyped');
  expect([response.status, response.headers.get('retry-after')]).toEqual([429, '60']);
  expect(await response.json()).toMatchObject({ error: { code: 'too-many-failures' } });
  const { stderr } = await checkout.attempt('ls-remote', `${team.url.replace('//', '//coder:mistyped@')}/git/app.git`);
  expect(stderr).toContain('landgate: too-many-failures');
  await team.coder.whoami();
  await checkout.git('fetch');
  const { events } = await team.human.read_trail({ kind: 'action.refused', limit: 200 });
  expect(events.filter(({ body }) => body.code === 'invalid-token')).toHaveLength(REFUSAL_EVENTS.alikePerHour);

  vi.setSystemTime(Date.now() + 60_000);
  expect((await post(team, 'whoami', 'mistyped')).status).toBe(401);
});

test('a caller that loops on a refusal is counted, and writes nothing more for the hour', async () => {
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  await team.human.task_hold({ task: work.task, reason: 'Wait' });
  const checkout = await team.clone();
  const call = connect({ url: team.url, token: await team.tokenOf('merge-gate') });
  stopTheClock();
  let keys = 0;
  const land = (task: string) =>
    refusalOf(call('land_work', { task, decision: work.decision }, { idempotencyKey: `key-${keys++}` }));
  async function loop(times: number, attempt: (n: number) => Promise<unknown>, code: string) {
    for (let n = 0; n < times; n++) expect(await attempt(n)).toMatchObject({ code });
  }

  await loop(REFUSAL_EVENTS.alikePerHour, () => land(work.task), 'task-held');
  const afterAlike = rowsIn(team);
  await loop(20, () => land(work.task), 'task-held');
  expect(rowsIn(team)).toEqual(afterAlike);

  // Refusals that all differ have an allowance too, which pushes share.
  const missing = (n: number) => refusalOf(team.coder.show_task({ task: `T-${100 + n}` }));
  await loop(REFUSAL_EVENTS.perHour, missing, 'not-found');
  const onDisk = () => [rowsIn(team), statSync(`${team.home.database}-wal`).mtimeMs];
  const afterAll = onDisk();
  await loop(30, (n) => missing(5000 + n), 'not-found');
  expect((await checkout.attempt('push', 'origin', 'HEAD:main')).stderr).toContain('protected-branch');
  expect(onDisk()).toEqual(afterAll);

  const latest = async (kind: string, limit = 2) =>
    (await team.human.read_trail({ kind, newestFirst: true, limit })).events;
  await refusalOf(team.pm.show_task({ task: 'T-99' }));
  vi.setSystemTime(Date.now() + HOUR_MS);
  await missing(0);
  expect(await latest('action.refused')).toMatchObject([{ actor: 'coder' }, { actor: 'pm' }]);
  await team.restart();
  expect(await latest('refusals.counted', 3)).toMatchObject([
    { subject: 'coder', body: { project: 'app', codes: { 'protected-branch': 1 } } },
    { subject: 'coder', body: { codes: { 'not-found': 30 } } },
    { subject: 'merge-gate', body: { project: 'app', codes: { 'task-held': 20 } } },
  ]);
  await verifyHome(team.home.root);
});

test('a lander that loops on a refused landing is stopped until a new round or the next hour', async () => {
  const team = await startTeam();
  const [first, second] = [await team.approved({ a: 'one' }), await team.approved({ a: 'two' })];
  await team.land(first);
  stopTheClock();
  for (let n = 0; n < LIMITS.refusedLandingsPerCandidatePerHour; n++) {
    expect(await refusalOf(team.land(second))).toMatchObject({ code: 'merge-conflict' });
  }

  const { landings, messages } = rowsIn(team);
  expect(await refusalOf(team.land(second))).toMatchObject({
    code: 'limit-exceeded',
    message: expect.stringContaining('the last as merge-conflict'),
  });
  expect(rowsIn(team)).toMatchObject({ landings, messages });

  const began = Date.now();
  vi.setSystemTime(began + HOUR_MS);
  expect(await refusalOf(team.land(second))).toMatchObject({ code: 'merge-conflict' });
  vi.setSystemTime(began);
  const mended = await team.approved({ a: 'one and two' }, { branch: second.branch });
  expect(await team.land(mended)).toMatchObject({ candidate: 'T-2/2', state: 'landed' });
});
