import { expect, test } from 'vitest';
import { PATIENCE, turnstile } from '../../runners/worker-rig.js';
import { startTeam } from '../../support/team.js';

test("with maxGateRuns, projects take turns, an early run yields to another project's try, and a new bound holds at once", async () => {
  const [first, second] = [turnstile(), turnstile()];
  const run = `if test -z "$LANDGATE_TASK"; then ${first.wait}; else ${second.wait}; fi`;
  const gate = { steps: [{ name: 'test', run }], sandbox: 'none' as const, slots: 4, early: true };
  const team = await startTeam({ gate });
  const jobs = ['a', 'b'].map((name) => ({ name, inputs: ['**'], steps: gate.steps }));
  await team.human.add_project({ name: 'lib', from: team.source.folder, gate: { ...gate, jobs } });
  team.editBusiness((business) => (business.maxGateRuns = 1));
  const stateOf = async (id: string) => (await team.human.show_gate_run({ run: id })).state;

  await team.submit({ a: 'a' });
  await second.begun(1);
  await team.human.try_gate({ project: 'lib' });
  await first.begun(1);
  const earlyAgain = 'G-5';
  await expect.poll(() => stateOf(earlyAgain), PATIENCE).toBeDefined();
  const tries = ['G-2', 'G-3', 'G-4', (await team.human.try_gate({ project: 'app' })).run];
  expect(await Promise.all(['G-1', earlyAgain].map(stateOf))).toEqual(['cancelled', 'waiting']);
  expect(await Promise.all(tries.map(stateOf))).toEqual(['running', 'waiting', 'waiting', 'waiting']);

  team.editBusiness((business) => (business.maxGateRuns = 2));
  await expect
    .poll(() => Promise.all(tries.map(stateOf)), PATIENCE)
    .toEqual(['running', 'waiting', 'waiting', 'running']);

  first.open();
  for (const id of tries)
    expect(await team.human.show_gate_run({ run: id, wait: true })).toMatchObject({ state: 'green' });
});
