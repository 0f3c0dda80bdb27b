import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';
import { logOf, startRedis, startWorker } from './worker-rig.js';

test("a worker keeps a project's caches, and gives them to no later project of that name", async () => {
  await startRedis();
  const steps = [{ name: 'test', run: 'ls cache; touch cache/kept' }];
  const gate = { steps, caches: ['cache'], runner: { kind: 'workers' }, sandbox: 'none', reuse: false } as const;
  const team = await startTeam({ gate });
  await startWorker(team, 'ant');
  const findsCache = async () =>
    /^kept$/m.test(await logOf(team, (await team.human.try_gate({ project: 'app', wait: true })).run));
  expect([await findsCache(), await findsCache()]).toEqual([false, true]);

  await team.human.remove_project({ project: 'app' });
  await team.human.add_project({ name: 'app', from: team.source.folder, gate: { ...gate, caches: ['cache'] } });

  expect([await findsCache(), await findsCache()]).toEqual([false, true]);
});
