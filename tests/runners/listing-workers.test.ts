import { expect, onTestFinished, test, vi } from 'vitest';
import { Shell } from '../support/cli.js';
import { startTeam } from '../support/team.js';

const gate = {
  steps: [{ name: 'test', run: 'true' }],
  runner: { kind: 'workers', pool: 'arm', reporters: ['runner-1'] },
};

test('the list, doctor and the metrics follow a pool as workers come and fall silent', async () => {
  const team = await startTeam({ gate, instances: { 'runner-1': 'runner' } });
  const token = await team.tokenOf('human');
  const shell = new Shell({ cwd: team.root, env: { ...process.env, LANDGATE_URL: team.url, LANDGATE_TOKEN: token } });
  const check = async () => (await team.human.check_health()).checks.find(({ name }) => name === 'app: workers');
  const metrics = async (headers = {}) =>
    (await (await fetch(`${team.url}/metrics`, { headers })).text()).match(/^landgate_worker.*/gm);
  const empty = { state: 'warning', detail: expect.stringContaining('landgate worker --pool arm') };

  expect(await check()).toMatchObject(empty);
  expect(await shell.landgate('worker', 'list')).toContain('The pool arm runs the gate of app, and has no worker');
  expect(await metrics({ authorization: `Bearer ${token}` })).toEqual([
    'landgate_workers{pool="arm"} 0',
    'landgate_workers_failing{pool="arm"} 0',
    'landgate_worker_pools_empty{pool="arm"} 1',
  ]);

  await team.as('runner-1').announce_worker({ pool: 'x86', worker: 'of-another-pool' });
  await team.as('runner').announce_worker({ pool: 'arm', worker: 'no-reporter' });
  expect(await check()).toMatchObject(empty);

  await team.as('runner-1').announce_worker({ pool: 'arm', worker: 'ant\n\u001b[2J', concurrency: 2 });
  expect(await check()).toMatchObject({ state: 'ok' });
  const listed = await shell.landgate('worker', 'list', '--pool', 'arm');
  expect(listed).toMatch(/^ant \\u\{1b\}\[2J +arm +runner-1 .* 0 of 2$/m);
  expect(listed).not.toContain('of-another-pool');
  expect(await metrics()).toEqual([
    'landgate_workers 3',
    'landgate_workers_failing 0',
    'landgate_worker_pools_empty 0',
  ]);

  const now = performance.now.bind(performance);
  const later = vi.spyOn(performance, 'now').mockImplementation(() => now() + 31_000);
  onTestFinished(() => later.mockRestore());
  expect(await team.coder.list_workers()).toEqual({
    workers: [],
    pools: [{ pool: 'arm', projects: ['app'], workers: 0, waiting: 0 }],
  });
  expect(await shell.run('worker')).toMatchObject({ status: 2, stderr: expect.stringContaining('--redis') });
});
