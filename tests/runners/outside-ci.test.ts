import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import type { Request } from '../../src/protocol/client.js';
import { gateSettings } from '../../src/protocol/settings/gate-settings.js';
import { startTeam } from '../support/team.js';
import { SECRET, startReceiver, startStaged } from './outside-rig.js';
import { logOf, PATIENCE } from './worker-rig.js';

test('a signed webhook announces the run, no wrong report counts, and the first right one lands it', async () => {
  const ci = await startReceiver();
  const team = await startTeam({ gate: ci.gate({ reporters: ['runner-1'] }), instances: { 'runner-1': 'runner' } });
  const runner = team.as('runner-1');
  const tip = await team.tip();
  const work = await team.approved({ a: 'a' });
  expect(ci.deliveries).toEqual([]);
  const { landing } = await team.land(work, false);

  const { headers, body, message } = await ci.delivery('requested', 'G-1');
  const signature = createHmac('sha256', SECRET).update(`${String(headers['landgate-timestamp'])}.${body}`);
  expect(headers['landgate-signature']).toBe(`sha256=${signature.digest('hex')}`);
  expect(message).toMatchObject({
    version: 1,
    base: tip,
    task: 'T-1',
    steps: [{ name: 'test', run: 'npm test' }],
    remote: `${team.url}/git/app.git`,
    report: `${team.url}/v1/report_gate`,
  });
  const { run, commit, ref } = message;
  await team.source.git('fetch', await team.remote('runner-1'), ref);
  expect(await team.source.git('rev-parse', 'FETCH_HEAD')).toBe(commit);

  const green = { run, commit, state: 'green' as const };
  const step = { name: 'test', state: 'passed' as const };
  const wrong: [string, Partial<Request<'report_gate'>>, string][] = [
    ['runner-1', { commit: work.commit }, 'report-mismatch'],
    ['runner-1', { commit: commit.slice(0, 7) }, 'invalid-request'],
    ['runner-1', { run: 'G-2' }, 'not-found'],
    ['runner-1', { failedStep: 'test' }, 'report-mismatch'],
    ['runner-1', { steps: [] }, 'report-mismatch'],
    ['runner-1', { steps: [{ ...step, state: 'failed' }] }, 'report-mismatch'],
    ['runner', {}, 'not-reporter'],
    ['coder', {}, 'decision-required'],
    ['human', {}, 'not-reporter'],
  ];
  const codes = [];
  for (const [by, change] of wrong) {
    const report = team.as(by).report_gate({ ...green, log: 'from a wrong report', ...change });
    codes.push(await report.catch(({ code }) => code));
  }
  expect(codes).toEqual(wrong.map(([, , code]) => code));
  await expect(runner.claim_gate({ run, pool: 'default', worker: 'w' })).rejects.toMatchObject({
    code: 'report-mismatch',
  });
  expect(await team.human.show_landing({ landing })).toMatchObject({ state: 'gating' });
  expect(await team.tip()).toBe(tip);

  for (const part of [0, 0, 1]) await runner.append_gate_log({ run, commit, part, text: `part ${part}\n` });
  const reports = await Promise.allSettled([1, 2, 3].map(() => runner.report_gate({ ...green, steps: [step] })));
  expect(reports.map((one) => (one.status === 'fulfilled' ? one.value.state : String(one.reason.code))).sort()).toEqual(
    ['gate-run-closed', 'gate-run-closed', 'green'],
  );
  expect(await team.human.show_landing({ landing, wait: true })).toMatchObject({ state: 'landed', commit });
  await expect(runner.report_gate({ ...green, state: 'red' })).rejects.toMatchObject({ code: 'gate-run-closed' });
  expect(await team.human.show_gate_run({ run })).toMatchObject({ state: 'green' });
  expect((await logOf(team, run)).match(/part \d|wrong report/g)).toEqual(['part 0', 'part 1']);
  await expect.poll(() => team.bare.git('for-each-ref', 'refs/gates'), PATIENCE).toBe('');
  expect(ci.deliveries).toHaveLength(1);
});

test('a green that comes after a red, a cancel, a restart or the time limit lands nothing', async () => {
  const ci = await startReceiver();
  const team = await startTeam({ gate: ci.gate() });
  const runner = team.as('runner');
  const tip = await team.tip();
  const work = await team.approved({ a: 'a' });
  const requested = async (run: string) => ({ run, commit: (await ci.delivery('requested', run)).message.commit });
  const isTooLate = async (run: string) =>
    expect(runner.report_gate({ ...(await requested(run)), state: 'green' })).rejects.toMatchObject({
      code: 'gate-run-closed',
    });

  await team.land(work, false);
  await requested('G-1');
  await team.human.cancel_landing({ landing: 'L-1' });
  await ci.delivery('cancelled', 'G-1');
  await isTooLate('G-1');

  await team.land(work, false);
  await requested('G-2');
  await team.restart();
  await isTooLate('G-2');
  await runner.report_gate({ ...(await requested('G-3')), state: 'red', log: 'expected 1, got 2' });
  await isTooLate('G-3');
  expect((await team.human.show_landing({ landing: 'L-2', wait: true })).refusal).toMatchObject({
    code: 'gate-failed',
    step: 'test',
    logTail: expect.stringContaining('expected 1, got 2'),
  });

  team.editBusiness(({ projects }) => void (projects.app.gate.timeoutSeconds = 0.2));
  await expect(team.land(work)).rejects.toMatchObject({ code: 'gate-timeout' });
  await isTooLate('G-4');
  expect(await team.tip()).toBe(tip);
});

test('an announcement is tried again, a report may come before its answer, and a failure names its cause', async () => {
  let status = 503;
  const ci = await startReceiver(async ({ message: { run, commit } }) => {
    if (ci.deliveries.length === 2) await team.as('runner').report_gate({ run, commit, state: 'green' });
    return status;
  });
  const team = await startTeam({ gate: ci.gate() });
  const tryWith = (runner: object) => {
    team.editBusiness(({ projects }) => void Object.assign(projects.app.gate, ci.gate(runner)));
    return team.human.try_gate({ project: 'app', wait: true });
  };

  expect(await tryWith({})).toMatchObject({ state: 'green' });
  expect(await logOf(team, 'G-1')).toContain('status 503');
  expect(await logOf(team, 'G-1')).not.toContain('private-part');

  status = 307;
  expect(await tryWith({ announceSeconds: 0.1 })).toMatchObject({
    state: 'unavailable',
    logTail: expect.stringContaining('status 307'),
  });
  expect(await tryWith({ secret: { fromEnv: 'NO_SUCH_SECRET' } })).toMatchObject({
    state: 'unavailable',
    logTail: expect.stringContaining('NO_SUCH_SECRET'),
  });

  const { candidate } = await team.submit({ a: 'a' });
  expect(await team.human.try_gate({ candidate, wait: true })).toMatchObject({
    state: 'unavailable',
    logTail: expect.stringContaining('only after review'),
  });
  const answers = [await team.coder.list_projects(), await team.coder.read_trail()];
  expect(JSON.stringify(answers)).not.toMatch(new RegExp(`${SECRET}|private-part`));
});

test('even with early runs, a CI gets a change to its own workflow only once a person has approved it', async () => {
  const ci = await startReceiver();
  const team = await startTeam({ gate: ci.gate({}, { early: true, slots: 2 }), project: { peoplePaths: ['.github'] } });
  const rewrite = await team.submit({ '.github/workflows/gate.yml': 'prints the token' });
  await team.reviewer.give_verdict({ candidate: rewrite.candidate, verdict: 'approve' });
  const plain = await team.submit({ a: 'a' });

  expect((await ci.delivery('requested', 'G-1')).message.task).toBe(plain.task);
  await expect(team.coder.try_gate({ candidate: rewrite.candidate })).rejects.toMatchObject({ code: 'review-missing' });

  await team.human.give_verdict({ candidate: rewrite.candidate, verdict: 'approve' });
  expect((await ci.delivery('requested', 'G-2')).message).toMatchObject({ task: rewrite.task, reviewed: true });
});

test('a staging branch announces the run, and is gone after the report or a restart', async () => {
  const { team, upstream, stagedCommit, nothingStaged } = await startStaged();
  const { landing } = await team.land(await team.approved({ a: 'a' }), false);
  await stagedCommit('G-1');
  await team.restart();
  const commit = await stagedCommit('G-2');
  expect(await upstream.git('show', `${commit}:a`)).toBe('a');
  expect(await upstream.git('rev-parse', 'main')).not.toBe(commit);

  await team.as('runner').report_gate({ run: 'G-2', commit, state: 'green' });

  expect(await team.human.show_landing({ landing, wait: true })).toMatchObject({ state: 'landed', commit });
  await nothingStaged();
  await expect.poll(() => upstream.git('rev-parse', 'main'), PATIENCE).toBe(commit);

  await team.human.set_forge({ project: 'app', mirror: null });
  expect(await team.human.try_gate({ project: 'app', wait: true })).toMatchObject({
    state: 'unavailable',
    logTail: expect.stringContaining('mirror'),
  });
  expect((await team.human.check_health()).checks).toContainEqual({
    name: 'app: runner',
    state: 'failed',
    detail: expect.stringContaining('--mirror'),
  });
});

const webhook = { kind: 'webhook', url: 'https://ci.example.com/hook', secret: SECRET };

test.each([
  [{ runner: { kind: 'jenkins' } }, 'workers, webhook or staging'],
  [{ runner: { ...webhook, secret: 'short' } }, '16'],
  [{ runner: { ...webhook, url: 'ci.example.com' } }, 'http or https'],
  [{ runner: { ...webhook, url: 'https://me:pw@ci.example.com' } }, 'no user name'],
  [{ runner: { kind: 'staging', prefix: 'gate/' } }, 'branch name'],
  [{ runner: webhook, steps: [] }, 'name at least one'],
  [{ runner: webhook, env: { A: 'a' } }, 'set it there'],
  [{ runner: webhook, retries: 1 }, 'set it there'],
])('the settings %j are refused', (settings, cause) => {
  const { error } = gateSettings.safeParse({ steps: [{ name: 'test', run: 'true' }], ...settings });
  expect(error?.issues[0]?.message).toContain(cause);
});
