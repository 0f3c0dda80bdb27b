import { expect, test } from 'vitest';
import { startTeam } from '../../support/team.js';
import { endsOf, enqueue, runLines, steeredTeam, untilRuns } from './steered-gate.js';

const early = (run: string, more = {}) => ({ gate: { steps: [{ name: 'test', run }], early: true, ...more } });

test('the arbiter sees a green early run, and the landing on an unmoved tip needs no second one', async () => {
  const team = await startTeam(early('true'));
  const [first, second] = [await team.submit({ a: 'a' }), await team.submit({ b: 'b' })];
  await untilRuns(team, ['early T-1/1 green', 'early T-2/1 green']);
  const work = await team.approve(first);
  expect(await team.cto.show_decision({ decision: work.decision })).toMatchObject({ gate: { state: 'green' } });

  expect(await team.land(work)).toMatchObject({ state: 'landed', gateRun: 'G-1' });

  expect(await team.land(await team.approve(second))).toMatchObject({ gateRun: 'G-3' });
  expect(await runLines(team)).toHaveLength(3);
});

test('without reuse the landing has a run of its own', async () => {
  const team = await startTeam(early('true', { reuse: false }));
  const work = await team.submit({ a: 'a' });
  await untilRuns(team, ['early T-1/1 green']);

  expect(await team.land(await team.approve(work))).toMatchObject({ gateRun: 'G-2' });
});

test("an early run yields to another's landing, ends with its round, and serves its own landing", async () => {
  const team = await steeredTeam({ early: true });
  const { branch } = await team.submit({ a: 'a' });
  await untilRuns(team, ['early T-1/1 running']);
  const landings = await enqueue(team, [await team.approved({ b: 'b' })]);
  const seen = ['early T-1/1 cancelled', 'landing T-2/1 green'];
  team.letGo('G-2');
  await endsOf(team, landings);
  await untilRuns(team, [...seen, 'early T-1/1 running']);

  const round = await team.submit({ a: 'better' }, { branch });
  await untilRuns(team, [...seen, 'early T-1/1 cancelled', 'early T-1/2 running']);
  const [landing] = await enqueue(team, [await team.approve(round)]);
  team.letGo();

  expect(await team.human.show_landing({ landing, wait: true })).toMatchObject({ state: 'landed', gateRun: 'G-4' });
});

test('where a step needs a secret, neither an early run nor a try comes before the review', async () => {
  const steps = [
    { name: 'docs', run: 'echo "docs: [$KEY]"', paths: ['docs'] },
    { name: 'deploy', run: 'echo "key: $KEY"', paths: ['src'], env: { KEY: { value: 'hunter-two' } } },
  ];
  const team = await startTeam({ gate: { steps, early: true } });
  const { candidate } = await team.submit({ 'src/a': 'a' });
  await team.submit({ 'docs/a': 'a' });
  await untilRuns(team, ['early T-2/1 green']);
  await expect(team.coder.try_gate({ candidate })).rejects.toMatchObject({ code: 'review-missing' });

  await team.reviewer.give_verdict({ candidate, verdict: 'approve' });

  await untilRuns(team, ['early T-2/1 green', 'early T-1/1 green']);
  expect((await team.coder.read_gate_log({ run: 'G-1' })).text).toContain('\ndocs: []\n');
  expect((await team.coder.read_gate_log({ run: 'G-2' })).text).toContain('\nkey: ***\n');
});

test('what an early run writes in a cache reaches no other run, and what a landing writes does', async () => {
  const team = await startTeam(
    early('echo "found [$(ls cache)]"; touch cache/$LANDGATE_GATE_RUN', { caches: ['cache'], reuse: false }),
  );
  const work = await team.submit({ a: 'a' });
  await untilRuns(team, ['early T-1/1 green']);
  await team.land(await team.approve(work));

  const { run } = await team.human.try_gate({ project: 'app', wait: true });

  expect((await team.human.read_gate_log({ run })).text).toContain('\nfound [G-2]\n');
});
