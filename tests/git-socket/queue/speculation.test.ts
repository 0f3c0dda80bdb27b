import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { untilRecorded } from '../../support/events.js';
import { scratchFolder, startTeam } from '../../support/team.js';
import {
  approvedFiles,
  endsOf,
  enqueue,
  enqueueTogether,
  landedTasks,
  MAIN,
  NOTHING_BAD,
  runLines,
  steeredTeam,
  until,
  untilRuns,
} from './steered-gate.js';

test('slots test prefixes at once; a red one cancels those behind it, and is blamed only when all ahead have landed', async () => {
  const team = await steeredTeam({ slots: 3 });
  const landings = await enqueueTogether(team, await approvedFiles(team, 'a', 'bad', 'c'));
  expect(await Promise.all(['G-1', 'G-2', 'G-3'].map(team.slotOf))).toEqual([0, 1, 2]);

  team.letGo('G-2');

  await untilRuns(team, ['landing T-1/1 running', 'landing T-2/1 red', 'landing T-3/1 cancelled']);
  await until(async () => {
    const [{ branches, running }] = (await team.human.show_queue()).projects;
    expect(running).toMatchObject([{ run: 'G-1' }]);
    expect(branches[0].chain).toMatchObject([
      { state: 'gating', result: 'running', gateRun: 'G-1' },
      { state: 'queued', result: 'red', gateRun: null },
      { state: 'queued', result: 'untested' },
    ]);
  });
  team.letGo();
  expect(await endsOf(team, landings)).toEqual(['landed', 'gate-failed', 'landed']);
  expect(await team.bare.git('ls-tree', '--name-only', 'main')).toBe('README.md\na\nc');
});

test('with batch 1 a green behind a red lands nothing, and two changes that fail only together cost the second', async () => {
  const team = await steeredTeam({ slots: 2 }, {}, 'test ! -e bad -o -e mend && test ! -e x -o ! -e y');
  const landings = await enqueueTogether(team, await approvedFiles(team, 'bad', 'mend', 'x', 'y'));
  team.letGo('G-2');
  await untilRecorded(team, async () => expect(await runLines(team)).toContain('landing T-2/1 green'));
  expect(await landedTasks(team)).toEqual([]);

  team.letGo();

  expect(await endsOf(team, landings)).toEqual(['gate-failed', 'landed', 'landed', 'gate-failed']);
});

test('a red batch is halved until the one change is found', async () => {
  const team = await startTeam({ gate: { steps: [{ name: 'test', run: NOTHING_BAD }], batch: 8 } });

  const landings = await enqueueTogether(team, await approvedFiles(team, 'a', 'b', 'bad', 'd', 'e'));

  expect(await endsOf(team, landings)).toEqual(['landed', 'landed', 'gate-failed', 'landed', 'landed']);
  expect(await runLines(team)).toEqual([
    'landing T-5/1 red',
    'landing T-2/1 green',
    'landing T-3/1 red',
    'landing T-5/1 green',
  ]);
  expect(await landedTasks(team)).toEqual(['T-1', 'T-2', 'T-4', 'T-5']);
});

test('a batch runs the steps that any of its changes calls for, and a change that calls for none needs no run', async () => {
  const steps = ['docs', 'src', 'site'].map((name) => ({ name, run: 'true', paths: [name] }));
  const team = await startTeam({ gate: { steps, batch: 4 } });
  await team.land(await team.approved({ 'notes.txt': 'n' }));
  expect(await runLines(team)).toEqual([]);

  await endsOf(team, await enqueueTogether(team, await approvedFiles(team, 'docs/a.md', 'src/a.js')));

  expect(await team.human.show_gate_run({ run: 'G-1' })).toMatchObject({ steps: [{ name: 'docs' }, { name: 'src' }] });
});

test("a project's branches take turns at its one slot", async () => {
  const team = await steeredTeam({}, { project: { protect: ['main', 'release/*'] } });
  await team.human.create_branch({ ...MAIN, branch: 'release/1', commit: 'main' });
  const works = await approvedFiles(team, 'a', 'b', 'c');
  for (const name of ['x', 'y']) works.push(await team.approved({ [name]: name }, { into: 'release/1' }));
  const landings = await enqueue(team, works);

  team.letGo();

  await endsOf(team, landings);
  expect(await runLines(team)).toEqual([1, 4, 2, 5, 3].map((task) => `landing T-${task}/1 green`));
});

test('a gate that is made stricter during a run throws that run away', async () => {
  const team = await steeredTeam();
  const landings = await enqueue(team, await approvedFiles(team, 'a'));
  await team.slotOf('G-1');

  team.editBusiness(({ projects }) => projects.app.gate.steps.push({ name: 'strict', run: 'false' }));
  team.letGo();

  expect(await team.human.show_landing({ landing: landings[0], wait: true })).toMatchObject({
    refusal: { code: 'gate-failed', step: 'strict' },
  });
  expect(await landedTasks(team)).toEqual([]);
});

test('a gate that hangs times out, and the queue goes on', async () => {
  const team = await startTeam({
    gate: { steps: [{ name: 'test', run: 'sleep 600', paths: ['hang'] }], timeoutSeconds: 0.3 },
  });

  const landings = await enqueueTogether(team, await approvedFiles(team, 'hang', 'b'));

  expect(await endsOf(team, landings)).toEqual(['gate-timeout', 'landed']);
});

test("a waiver lands its own change past a red gate, and not the next one's", async () => {
  const team = await startTeam({ gate: { steps: [{ name: 'test', run: 'false' }], batch: 4 } });
  const waived = await team.submit({ a: 'a' });
  await team.reviewer.give_verdict({ candidate: waived.candidate, verdict: 'approve' });
  const { id: decision } = await team.raise(waived);
  await team.human.resolve_decision({ decision, choice: 'yes', waiveGate: 'The registry is down' });

  const landings = await enqueueTogether(team, [{ ...waived, decision }, ...(await approvedFiles(team, 'b'))]);

  expect(await endsOf(team, landings)).toEqual(['landed', 'gate-failed']);
});

test('a protected branch cannot start at a commit inside a batch, which no run tested', async () => {
  const steps = [{ name: 'test', run: 'test ! -e a -o -e b' }];
  const team = await startTeam({ gate: { steps, batch: 2 }, project: { protect: ['main', 'release/*'] } });
  await endsOf(team, await enqueueTogether(team, await approvedFiles(team, 'a', 'b')));
  const start = async (commit) => team.human.create_branch({ ...MAIN, branch: 'release/1', commit });

  await expect(start(await team.bare.git('rev-parse', 'main^'))).rejects.toMatchObject({ code: 'protected-branch' });
  expect(await start('main')).toMatchObject({ tip: await team.tip() });
});

test('a change is not blamed for a step that only a waived landing ahead of it called for', async () => {
  const steps = [
    { name: 'wait', run: 'until test -e "$DOOR" -o -e code; do sleep 0.1; done' },
    { name: 'code', run: 'false', paths: ['code'] },
  ];
  const door = join(scratchFolder(), 'door');
  const team = await startTeam({ gate: { steps, slots: 3, env: { DOOR: door } } });
  const works = await approvedFiles(team, 'slow', 'code', 'docs');
  await team.human.approve_task({ candidate: 'T-2/1', waiveGate: 'Urgent' });
  const landings = await enqueueTogether(team, works);
  await untilRecorded(team, async () => expect(await runLines(team)).toContain('landing T-3/1 red'));

  writeFileSync(door, '');

  expect(await endsOf(team, landings)).toEqual(['landed', 'landed', 'landed']);
});
