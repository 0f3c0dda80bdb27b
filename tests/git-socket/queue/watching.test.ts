import { expect, test } from 'vitest';
import { startTeam } from '../../support/team.js';
import { approvedFiles, endsOf, enqueue, MAIN, steeredTeam } from './steered-gate.js';

test('a live log is followed to its end, and a try lands nothing', async () => {
  const team = await steeredTeam();
  const tip = await team.tip();
  const { run } = await team.human.try_gate({ project: 'app' });
  expect(await team.human.try_gate({ project: 'app' })).toMatchObject({ run });
  let text = '';

  for (let cursor; cursor !== null; ) {
    const page = await team.coder.read_gate_log({ run, cursor, wait: true });
    ({ cursor } = page);
    text += page.text;
    if (text.endsWith('\nwaiting\n')) team.letGo();
  }

  expect(text).toMatch(/^landgate: step test: .*\nwaiting\ngoing\nlandgate: G-1: green\n$/);
  expect(await team.tip()).toBe(tip);
});

test('a try is for people and authors, and without a sandbox an agent cannot run unreviewed code by it', async () => {
  const team = await startTeam({ gate: 'test -e a' });
  const { candidate } = await team.submit({ a: 'a' });

  await expect(team.coder.try_gate({ project: 'app' })).rejects.toMatchObject({ code: 'people-only' });
  await expect(team.reviewer.try_gate({ candidate })).rejects.toMatchObject({ code: 'not-owner' });
  await expect(team.coder.try_gate({ candidate })).rejects.toMatchObject({ code: 'review-missing' });
  await team.reviewer.give_verdict({ candidate, verdict: 'approve' });
  expect(await team.coder.try_gate({ candidate, wait: true })).toMatchObject({ state: 'green' });
});

test('a pass on a retry lands, and is counted against its step', async () => {
  const steps = [
    { name: 'steady', run: 'true' },
    { name: 'shaky', run: 'test $LANDGATE_ATTEMPT = 2' },
  ];
  const team = await startTeam({ gate: { steps, retries: 1 } });

  expect(await endsOf(team, await enqueue(team, await approvedFiles(team, 'a', 'b')))).toEqual(['landed', 'landed']);

  expect((await team.human.show_queue()).projects[0].flakySteps).toEqual([{ step: 'shaky', count: 2 }]);
});

test('estimates come from past runs, a round of the slots at a time', async () => {
  const team = await steeredTeam({ slots: 2 }, {}, 'sleep 1');
  const queue = async () => (await team.human.show_queue()).projects[0];
  const estimates = async () => (await queue()).branches[0].chain.map((entry) => entry.estimateSeconds);
  const landings = await enqueue(team, await approvedFiles(team, 'a', 'b', 'c', 'd'));
  expect(await estimates()).toEqual([null, null, null, null]);

  team.letGo('G-1');
  await endsOf(team, landings.slice(0, 1));

  const { gateSeconds } = await queue();
  const [first, second, third] = await estimates();
  expect(gateSeconds).toBeGreaterThan(1);
  expect([second - first, Math.abs(third - first - gateSeconds) <= 1]).toEqual([0, true]);
  await team.human.pause_branch(MAIN);
  expect(await estimates()).toEqual([null, null, null]);
});

test('a secret that the service lacks makes the gate unavailable, and says which', async () => {
  const team = await startTeam({
    gate: { steps: [{ name: 'test', run: 'true' }], env: { KEY: { fromEnv: 'NO_SUCH_KEY' } } },
  });

  await expect(team.land(await team.approved({ a: 'a' }))).rejects.toMatchObject({
    code: 'gate-unavailable',
    message: expect.stringContaining('NO_SUCH_KEY'),
  });
});
