import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { secretFiles } from '../../src/gate/run-inputs.js';
import { scratchFolder, startTeam } from '../support/team.js';
import { logOf, logShows, PATIENCE, startRedis, startWorker, turnstile } from './worker-rig.js';

const onWorkers = (run: string, runner = {}, more = {}) => ({
  gate: { steps: [{ name: 'test', run }], runner: { kind: 'workers', ...runner }, ...more },
});

test('three workers drain a queue, and every landing ends rightly once when a worker and then Redis are killed', async () => {
  const redis = await startRedis();
  const gate = turnstile();
  const team = await startTeam(
    onWorkers(
      `${gate.wait}; echo "checked on $WHERE"; ! ls bad`,
      { silenceSeconds: 6 },
      {
        slots: 3,
        env: { WHERE: { fromEnv: 'WHERE', secret: false } },
      },
    ),
  );
  const names = ['ant', 'bee', 'cat'];
  const [ant, bee] = await Promise.all(names.map((name) => startWorker(team, name, [], { WHERE: name })));
  const files = ['a', 'b', 'c', 'bad', 'd', 'e'];
  const works = [];
  for (const file of files) works.push(await team.approved({ [file]: file }));
  const landings = [];
  for (const work of works) landings.push((await team.land(work, false)).landing);

  await gate.begun(3);
  const logs = await Promise.all(['G-1', 'G-2', 'G-3'].map((run) => logOf(team, run)));
  expect(logs.map((log) => /taken by the worker (\w+)/.exec(log)?.[1] ?? '').sort()).toEqual(names);
  const orphan = `G-${logs.findIndex((log) => log.includes('worker ant')) + 1}`;
  await ant?.kill();
  await redis.kill();
  gate.open();
  await logShows(team, orphan, 'Redis does not answer');
  let told = '';
  bee?.child.stderr.on('data', (text) => (told += text));
  await redis.revive();
  await expect.poll(() => told, PATIENCE).toContain('Redis: connected again');

  const ended = await Promise.all(landings.map((landing) => team.human.show_landing({ landing, wait: true })));
  expect(ended.map(({ state, refusal }) => refusal?.code ?? state)).toEqual(
    files.map((file) => (file === 'bad' ? 'gate-failed' : 'landed')),
  );
  expect(ended[3]?.refusal).toMatchObject({ step: 'test', logTail: expect.stringMatching(/checked on (bee|cat)/) });
  expect(await logOf(team, orphan)).toMatch(/worker ant has been silent[^]*checked on (bee|cat)/);
  expect(await team.bare.git('ls-tree', '--name-only', 'main')).toBe('README.md\na\nb\nc\nd\ne');
  const spent = await team.bare.git('log', '--reverse', '--format=%(trailers:key=Landgate-Decision,valueonly)', 'main');
  expect(spent.split(/\s+/)).toEqual(works.toSpliced(3, 1).map(({ decision }) => decision));
  await expect.poll(() => team.bare.git('for-each-ref', 'refs/gates'), PATIENCE).toBe('');

  await redis.kill();
  expect((await bee?.kill('SIGTERM'))?.status).toBe(0);
});

test('a worker streams its log, stops on a cancel, hands a run back when it is stopped, and leaves when revoked', async () => {
  await startRedis();
  const gate = turnstile();
  const script = `echo "$(git describe --tags origin/main) $KEY token=[$LANDGATE_TOKEN$LANDGATE_REDIS_URL] é"; ${gate.wait}`;
  const team = await startTeam(
    onWorkers(script, { pool: 'arm' }, { env: { KEY: { value: 'hush-hush' } }, teardown: 'echo torn down' }),
  );
  const person = await team.clone('human');
  await person.git('tag', 'v1');
  await person.git('push', 'origin', 'v1');
  const first = await startWorker(team, 'first', ['--pool', 'arm']);
  const work = await team.approved({ a: 'a' });

  const { landing } = await team.land(work, false);
  await gate.begun(1);
  await logShows(team, 'G-1', '\nv1 *** token=[] é\n');
  await team.human.cancel_landing({ landing });
  expect(await team.human.show_gate_run({ run: 'G-1', wait: true })).toMatchObject({ state: 'cancelled' });
  expect(await logOf(team, 'G-1')).toContain('\ntorn down\n');
  expect(readFileSync(join(team.root, 'first/repos/app.git/config'), 'utf8')).not.toContain(
    await team.tokenOf('runner'),
  );
  await expect.poll(() => readdirSync(join(team.root, 'first/scratch')), PATIENCE).toEqual([]);

  await team.land(work, false);
  await gate.begun(2);
  expect((await first.kill('SIGTERM')).status).toBe(0);
  const second = await startWorker(team, 'second', ['--pool', 'arm']);
  await gate.begun(3);
  expect(await logOf(team, 'G-2')).not.toContain('silent');

  await team.restart();
  await gate.begun(4);
  gate.open();
  expect(await team.human.show_landing({ landing: 'L-2', wait: true })).toMatchObject({
    state: 'landed',
    gateRun: 'G-3',
  });

  const { tokens } = await team.human.list_tokens({ instance: 'runner' });
  await team.human.revoke_token({ id: tokens[0]?.id ?? '' });
  await team.human.try_gate({ project: 'app' });
  expect(await second.ended).toMatchObject({ status: 1, stderr: expect.stringContaining('was revoked') });
});

test('after a restart the next run waits for the teardown in its slot, and a long log says how much it lost', async () => {
  await startRedis();
  const gate = turnstile();
  const database = join(scratchFolder(), 'database-$LANDGATE_SLOT');
  const teardown = `test $LANDGATE_GATE_RUN != G-1 || sleep 3; rmdir ${database}`;
  const script = `mkdir ${database} || echo taken; ${gate.wait}; yes | head -c 30000000`;
  const team = await startTeam(onWorkers(script, {}, { teardown }));
  await startWorker(team, 'one', ['--concurrency', '2']);
  const { landing } = await team.land(await team.approved({ a: 'a' }), false);
  await gate.begun(1);

  await team.restart();
  await gate.begun(2);
  gate.open();

  expect(await team.human.show_landing({ landing, wait: true })).toMatchObject({ state: 'landed', gateRun: 'G-2' });
  const log = readFileSync(join(team.home.logs, 'G-2.log'), 'utf8');
  expect(log.match(/^taken$|\d+(?=\d{6} bytes are left out)/gm)).toEqual(['20']);
});

test('only the holder of the claim is heard, and a run that loses three workers is given up', async () => {
  await startRedis();
  const team = await startTeam({ ...onWorkers('true', { silenceSeconds: 3 }), instances: { other: 'runner' } });
  const runner = team.as('runner');
  await Promise.all([team.tokenOf('runner'), team.tokenOf('other')]);
  const { run, commit } = await team.human.try_gate({ project: 'app' });
  await logShows(team, run, 'offered');
  const claimAs = (worker: string, pool = 'default') => runner.claim_gate({ run, pool, worker });
  const green = { run, commit, state: 'green' as const };
  const notHeld = { code: 'gate-run-claimed' };

  await expect(runner.report_gate(green)).rejects.toMatchObject(notHeld);
  await expect(claimAs('one', 'arm')).rejects.toMatchObject({ code: 'report-mismatch' });
  const { claim } = await claimAs('one');
  await Promise.all([
    expect(claimAs('two')).rejects.toMatchObject(notHeld),
    expect(team.as('other').report_gate({ ...green, claim })).rejects.toMatchObject(notHeld),
  ]);
  await logShows(team, run, 'worker one has been silent');
  await claimAs('two');
  await expect(runner.report_gate({ ...green, claim })).rejects.toMatchObject(notHeld);
  await logShows(team, run, 'worker two has been silent');
  await claimAs('three');

  expect(await team.human.show_gate_run({ run, wait: true })).toMatchObject({
    state: 'unavailable',
    logTail: expect.stringContaining('one, two, three'),
  });
});

test('a claim on unreviewed code carries no secret', async () => {
  await startRedis();
  const steps = [
    { name: 'test', run: 'true' },
    {
      name: 'deploy',
      run: 'true',
      paths: ['deploy'],
      env: { KEY: { value: 'hush-hush' }, LICENCE: { fromFile: '/etc/licence' } },
    },
  ];
  const team = await startTeam(onWorkers('', {}, { steps }));
  const { run } = await team.human.try_gate({ candidate: (await team.submit({ a: 'a' })).candidate });
  await logShows(team, run, 'offered');

  const job = await team.as('runner').claim_gate({ run, pool: 'default', worker: 'one' });

  expect(job).toMatchObject({ reviewed: false, steps: [{ name: 'test' }] });
  expect(secretFiles(job.gate)).toEqual(['/etc/licence']);
  expect(JSON.stringify(job)).not.toContain('hush-hush');
});

test('a run that nobody takes is unavailable, with the cause and without the password', async () => {
  const redis = await startRedis();
  const team = await startTeam(onWorkers('true', { claimSeconds: 0.5 }));
  await redis.kill();

  const { state, logTail } = await team.human.try_gate({ project: 'app', wait: true });

  expect(state).toBe('unavailable');
  expect(logTail).toMatch(/No worker of the pool default took the run in 0.5 s; Redis does not answer/);
  expect(logTail).not.toContain('sesame');
});
