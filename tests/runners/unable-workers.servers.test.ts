import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, startTeam, type Team } from '../support/team.js';
import { logOf, logShows, PATIENCE, startRedis, startWorker, turnstile } from './worker-rig.js';

const onWorkers = (run: string, runner = {}, more = {}) => ({
  gate: { steps: [{ name: 'test', run }], runner: { kind: 'workers', ...runner }, ...more },
});

const listed = async (team: Team) => (await team.human.list_workers()).workers;

test('runs that one worker lacks a variable for wait for the other, though both have one name', async () => {
  await startRedis();
  const gate = turnstile();
  const team = await startTeam(onWorkers(gate.wait, {}, { slots: 2, env: { KEY: { fromEnv: 'KEY' } } }));
  const able = await startWorker(team, 'able', ['--name', 'host'], { KEY: 'hush-hush' });
  const works = [await team.approved({ a: 'a' }), await team.approved({ b: 'b' })];
  await team.land(works[0]!, false);
  await gate.begun(1);
  await startWorker(team, 'lacking', ['--name', 'host']);

  await team.land(works[1]!, false);
  await logShows(team, 'G-2', 'could not carry out the run');
  expect(await listed(team)).toMatchObject([
    { worker: 'host', runs: ['G-1'], concurrency: 1, problem: null },
    { worker: 'host', runs: [], problem: { run: 'G-2', project: 'app', cause: expect.stringContaining('needs KEY') } },
  ]);
  expect((await team.human.check_health()).checks).toContainEqual({
    name: 'app: workers',
    state: 'warning',
    detail: expect.stringContaining('needs KEY'),
  });
  // Each refused claim costs the worker two seconds, so these outlast the time for which a hopeless run is kept.
  const refused = async () =>
    Number(
      /refusals_total\{code="report-mismatch"\} (\d+)/.exec(await (await fetch(`${team.url}/metrics`)).text())?.[1],
    );
  await expect.poll(refused, { ...PATIENCE, interval: 250 }).toBeGreaterThanOrEqual(5);
  gate.open();

  for (const landing of ['L-1', 'L-2'] as const)
    expect(await team.human.show_landing({ landing, wait: true })).toMatchObject({ state: 'landed' });
  expect((await logOf(team, 'G-2')).match(/taken by/g)).toHaveLength(2);

  await able.kill();
  await expect.poll(() => listed(team), PATIENCE).toMatchObject([{ problem: { run: 'G-2' } }]);
  await team.restart();
  await expect.poll(() => listed(team), PATIENCE).toMatchObject([{ worker: 'host', problem: null }]);
});

test('when no worker can, the refusal names the cause of each, and a mended worker lands the work', async () => {
  await startRedis();
  const needs = { env: { KEY: { fromEnv: 'KEY' } }, readPaths: ['~/sdk'] };
  const team = await startTeam(onWorkers('true', {}, needs));
  const home = scratchFolder();
  await Promise.all([
    startWorker(team, 'ant'),
    startWorker(team, 'bee', [], { KEY: 'hush-hush', HOME: home }),
    startWorker(team, 'cat', [], { KEY: 'hush-hush' }),
  ]);
  writeFileSync(join(team.root, 'cat', 'repos'), 'in the way');
  const work = await team.approved({ a: 'a' });

  const { code, message } = await team.land(work).catch((refusal) => refusal);

  expect(code).toBe('gate-unavailable');
  expect(message.split('\n').toSorted()).toEqual([
    expect.stringContaining('No worker of the pool default can carry out the run'),
    expect.stringMatching(/^ant: .*needs KEY/),
    expect.stringMatching(/^bee: .*sdk, which does not exist/),
    expect.stringMatching(/^cat: The commit could not be fetched/),
  ]);

  mkdirSync(join(home, 'sdk'));
  expect(await team.land(work)).toMatchObject({ state: 'landed' });
  expect((await listed(team)).map(({ problem }) => problem !== null)).toEqual([true, false, true]);
});

test('workers that only claim and report are told apart by name, and one that never claims is not waited for past claimSeconds', async () => {
  await startRedis();
  const team = await startTeam(onWorkers('true'));
  const runner = team.as('runner');
  const claimAs = (run: string, worker: string) => runner.claim_gate({ run, pool: 'default', worker });
  await runner.announce_worker({ pool: 'default', worker: 'idle' });
  const { run, commit } = await team.human.try_gate({ project: 'app' });
  await logShows(team, run, 'offered');

  const { claim } = await claimAs(run, 'one');
  await runner.report_gate({ run, commit, claim, state: 'unavailable', log: 'no disk' });
  await expect(claimAs(run, 'one')).rejects.toMatchObject({ code: 'report-mismatch' });
  await expect(runner.report_gate({ run, commit, claim, state: 'green' })).rejects.toMatchObject({
    code: 'gate-run-claimed',
  });
  const second = await claimAs(run, 'two');
  expect(await runner.report_gate({ run, commit, claim: second.claim, state: 'green' })).toMatchObject({
    state: 'green',
  });

  await startWorker(team, 'lacking');
  team.editBusiness(({ projects: { app } }) => {
    app.gate.env = { KEY: { fromEnv: 'KEY' } };
    app.gate.runner.claimSeconds = 4;
  });
  expect(await team.human.try_gate({ project: 'app', wait: true })).toMatchObject({
    state: 'unavailable',
    logTail: expect.stringMatching(/^No other worker of the pool default took the run in 4 s\.\nlacking: .*needs KEY/),
  });
});
