import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, startTeam, type Team } from '../../support/team.js';
import { approvedFiles, endsOf, enqueueTogether, NOTHING_BAD, runLines, until, untilRuns } from './steered-gate.js';

const isRed = async ({ human }: Team) => (await human.show_queue()).projects[0].branches[0].redTip;

async function askedAgain({ mergeGate }: Team) {
  const { messages } = await mergeGate.receive_messages();
  return messages.flatMap(({ body }) => /is gone\. Land (T-\d+)/.exec(body)?.[1] ?? []);
}

test('when two tasks fail, the tip is tested; if it is red neither is blamed, a fix lands, and both are tried again', async () => {
  const team = await startTeam({ gate: NOTHING_BAD, files: { 'bad-tip': 'x' } });
  const works = await approvedFiles(team, 'a', 'b');

  expect(await endsOf(team, await enqueueTogether(team, works))).toEqual(['gate-failed', 'gate-failed']);

  expect(await runLines(team)).toEqual(['landing T-1/1 red', 'landing T-2/1 red', 'tip - red']);
  for (const { task } of works)
    expect(await team.coder.show_task({ task })).toMatchObject({ waitingOn: ['human'], lastRefusal: { tipRed: true } });
  expect((await team.human.show_inbox()).items).toContainEqual(expect.objectContaining({ kind: 'red-tip' }));

  await team.land(await team.approved({ 'bad-tip': null }));
  expect(await isRed(team)).toBe(false);
  expect(await askedAgain(team)).toEqual(['T-1', 'T-2']);
  expect(await endsOf(team, await enqueueTogether(team, works))).toEqual(['landed', 'landed']);
});

test('on a green tip the authors are blamed', async () => {
  const team = await startTeam({ gate: NOTHING_BAD });

  await endsOf(team, await enqueueTogether(team, await approvedFiles(team, 'bad-1', 'bad-2')));

  expect((await runLines(team)).at(-1)).toBe('tip - green');
  expect(await team.coder.show_task({ task: 'T-2' })).toMatchObject({ waitingOn: ['coder'] });
});

test('a red tip excuses only its own step, and stays known through runs and landings that leave that step out', async () => {
  const steps = [
    { name: 'lint', run: 'test ! -e src/ugly -a ! -e docs/ugly', paths: ['src', 'docs'] },
    { name: 'test', run: 'false', paths: ['src'] },
  ];
  const team = await startTeam({ gate: { steps } });
  const [ugly, uglyDocs, fine, docs] = await approvedFiles(team, 'src/ugly', 'docs/ugly', 'src/fine', 'docs/fine');
  const excused = (work) => team.land(work).catch(({ fields }) => fields.tipRed ?? false);
  await team.human.try_gate({ project: 'app', wait: true });

  expect([await excused(ugly), await excused(uglyDocs)]).toEqual([false, false]);
  expect(await isRed(team)).toBe(true);
  expect(await excused(fine)).toBe(true);
  await team.land(docs);
  expect(await excused(fine)).toBe(true);
});

test('failing early runs have the tip tested too, and are run again once the cause is gone', async () => {
  const outage = join(scratchFolder(), 'outage');
  writeFileSync(outage, '');
  const team = await startTeam({ gate: { steps: [{ name: 'test', run: `test ! -e ${outage}` }], early: true } });
  await team.submit({ a: 'a' });
  await team.submit({ b: 'b' });
  const failed = ['early T-1/1 red', 'early T-2/1 red', 'tip - red'];
  await untilRuns(team, failed);
  await team.submit({ c: 'c' });
  await until(async () => {
    const { messages } = await team.coder.receive_messages();
    expect(messages.filter(({ body }) => body.includes('is not to blame'))).toHaveLength(3);
  });
  await team.reviewer.give_verdict({ candidate: 'T-1/1', verdict: 'approve' });
  expect(await team.coder.show_task({ task: 'T-1' })).toMatchObject({ waitingOn: ['human'] });

  rmSync(outage);
  await team.human.try_gate({ project: 'app' });

  const again = [1, 2, 3].map((task) => `early T-${task}/1 green`);
  await untilRuns(team, [...failed, 'early T-3/1 red', 'try - green', ...again]);
});
