import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';
import { logOf, logShows, startRedis, startWorker } from './worker-rig.js';

test('a worker that does not know of jobs or limits gets no such run, and one that does gives a job its inputs', async () => {
  await startRedis();
  const run = 'echo $(find . -type f) ${LANDGATE_COMMIT-unnamed}; ! test -e /landgate/objects';
  const jobs = [{ name: 'api', inputs: ['api'], steps: [{ name: 'test', run }] }];
  const gate = { sandbox: 'bwrap', early: false, limits: { processes: 50 }, runner: { kind: 'workers' }, jobs };
  const team = await startTeam({ files: { 'web/page': 'page' }, gate });
  const { landing } = await team.land(await team.approved({ 'api/a': 'a' }), false);
  await logShows(team, 'G-1', 'offered');
  await team.as('runner').announce_worker({ pool: 'default', worker: 'idle' });

  for (const claim of [{ worker: 'old' }, { worker: 'partial', abilities: ['jobs'] }]) {
    await expect(team.as('runner').claim_gate({ run: 'G-1', pool: 'default', ...claim })).rejects.toMatchObject({
      code: 'report-mismatch',
    });
  }
  expect((await team.human.list_workers()).workers.flatMap(({ problem }) => problem?.cause ?? [])).toEqual([
    expect.stringContaining("the gate's jobs. Upgrade it"),
    expect.stringContaining("the gate's limits. Upgrade it"),
  ]);
  await startWorker(team, 'new');

  expect(await team.human.show_landing({ landing, wait: true })).toMatchObject({ state: 'landed' });
  expect(await logOf(team, 'G-1')).toContain('\n./api/a unnamed\n');
});
