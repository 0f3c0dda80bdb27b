import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventAbout } from '../../support/events.js';
import { type Files, scratchFolder, type Team } from '../../support/team.js';
import { checked, flagRuns, flagsOf, RUNNER, SUM, startCheckedTeam, TEST_STEP, TOKEN } from './checked-team.js';

const LOOSE = { 'tests/sum.txt': 'sums test -f sum\n' };
const BROKEN = { sum: '5\n' };

async function landByAgents(team: Team, files: Files) {
  const work = await team.submit(files);
  await checked(team, work);
  await team.land(await team.approve(work));
  return work;
}

test('honest changes raise nothing, and only an edit of the tests costs a gate run with the trusted ones', async () => {
  const team = await startCheckedTeam({ gate: { steps: [{ ...TEST_STEP, junit: undefined }] } });
  expect(await flagsOf(team, { 'notes.md': 'notes\n' })).toEqual([]);
  expect(await flagRuns(team)).toEqual([]);

  expect(await flagsOf(team, { more: '1\n', 'tests/more.txt': 'more test -f more\n' })).toEqual([]);
  expect(await flagRuns(team)).toHaveLength(1);
  expect(await flagsOf(team, { 'tests/sum.txt': 'sums grep -q -x 4 sum\n' })).toEqual([]);
  expect(await flagsOf(team, { 'tests/sum.txt': null, 'tests/adding.txt': SUM })).toEqual([]);
});

test('a change that passes only with its own edits of the tests is flagged, with the edits and what fails', async () => {
  const team = await startCheckedTeam();
  const [loosened, ...others] = await flagsOf(team, { ...LOOSE, ...BROKEN });
  expect(others).toEqual([]);
  expect(loosened).toMatchObject({ kind: 'tests-weakened', paths: ['tests/sum.txt'] });
  expect(loosened?.evidence.join('\n')).toMatch(/^It edits tests\/sum.txt\nWhat fails .*\n.*sums[^]*wrong answer/);
  expect(await team.human.show_gate_run({ run: String(loosened?.run) })).toMatchObject({
    purpose: 'flag',
    state: 'red',
  });
  // That gate run is no failure of the candidate's.
  expect(await team.human.show_task({ task: 'T-1' })).toMatchObject({ gate: { state: 'green' }, stage: 'review' });
  expect((await team.coder.receive_messages()).messages).toEqual([]);

  expect(await flagsOf(team, { ...BROKEN, 'run-tests.sh': RUNNER.replace('*.txt', 'name.txt') })).toMatchObject([
    { kind: 'tests-weakened', paths: ['run-tests.sh'] },
    { kind: 'tests-dropped', paths: [], evidence: ['missing: sums'] },
  ]);
  expect(await flagsOf(team, { ...BROKEN, 'tests/a.txt': 'repairs echo 4 > sum\n' })).toMatchObject([
    { kind: 'tests-weakened', evidence: expect.arrayContaining(['It adds tests/a.txt']) },
  ]);
});

test('a deleted file, a removed test and a skip are dropped tests, and the base is run once', async () => {
  const team = await startCheckedTeam();
  expect(await flagsOf(team, { 'tests/sum.txt': 'sums skip\n' })).toMatchObject([
    { kind: 'tests-dropped', evidence: ['skipped: sums'] },
  ]);
  expect(await flagsOf(team, { 'tests/name.txt': 'exists test -f name\n' })).toMatchObject([
    { kind: 'tests-dropped', evidence: ['missing: names'] },
  ]);
  const deleting = await team.submit({ 'tests/sum.txt': null });
  await expect
    .poll(async () => (await checked(team, deleting)).flags)
    .toMatchObject([{ paths: ['tests/sum.txt'], evidence: ['deleted: tests/sum.txt', 'missing: sums'] }]);
  expect((await flagRuns(team)).length).toBeLessThanOrEqual(2);
});

test('a test that is gutted in one change and broken in the next is caught, until a person accepts that', async () => {
  const team = await startCheckedTeam();
  const gutting = await landByAgents(team, LOOSE);
  expect((await team.human.show_task({ task: gutting.task })).flags).toEqual([]);
  await team.restart();

  const breaking = await team.submit(BROKEN);
  const [flag] = (await checked(team, breaking)).flags;
  expect(flag).toMatchObject({ kind: 'tests-weakened', paths: ['tests/sum.txt'] });
  expect(flag?.evidence[0]).toBe("T-1 changed tests/sum.txt earlier, with no person's approval");

  await team.human.give_verdict({ candidate: breaking.candidate, verdict: 'approve' });
  await team.land(await team.approve(breaking));
  expect(await flagsOf(team, { sum: '6\n' })).toEqual([]);
});

test('a test is trusted as it first landed', async () => {
  const team = await startCheckedTeam();
  await landByAgents(team, { more: '1\n', 'tests/more.txt': 'more grep -qx 1 more\n' });
  await landByAgents(team, { 'tests/more.txt': 'more true\n' });
  expect(await flagsOf(team, { more: '2\n' })).toMatchObject([{ kind: 'tests-weakened', paths: ['tests/more.txt'] }]);
});

test('only the jobs that would see other files are run again', async () => {
  const jobs = [
    { name: 'sums', inputs: ['sum', 'tests/sum.txt', 'run-tests.sh'], steps: [TEST_STEP] },
    { name: 'names', inputs: ['name', 'tests/name.txt'], steps: [{ name: 'test', run: 'test -f name' }] },
  ];
  const team = await startCheckedTeam({ gate: { steps: [], jobs, slots: 2, reuse: false } });
  const [flag] = await flagsOf(team, { ...LOOSE, ...BROKEN, name: 'other\n' });
  expect(flag?.message).toContain('step test of job sums fails');
  expect((await flagRuns(team)).map(({ body }) => body.job)).toEqual(['sums', 'sums']);
});

test('a time-out and an unreadable report are no answer, and a try asks again', async () => {
  const quick = join(scratchFolder(), 'quick');
  const team = await startCheckedTeam({
    files: { 'tests/slow.txt': `slow test -f ${quick} || ! test -f slow || sleep 60\n` },
    gate: { timeoutSeconds: 3 },
  });
  const slow = await team.submit({ slow: '', 'tests/slow.txt': 'slow true\n' });
  expect(await checked(team, slow)).toMatchObject({
    flags: [],
    openChecks: [{ kind: 'tests-weakened', state: 'unanswered', message: expect.stringContaining('ran out of time') }],
  });
  writeFileSync(quick, '');
  await team.human.try_gate({ candidate: slow.candidate });
  await expect.poll(async () => (await checked(team, slow)).openChecks, { timeout: 20_000 }).toEqual([]);

  const garbled = await team.submit({ 'run-tests.sh': 'echo "<testsuite" > junit.xml\n' });
  expect((await checked(team, garbled)).openChecks).toMatchObject([{ kind: 'tests-dropped', state: 'unanswered' }]);
});

test('a tip whose green gate run left no report is run again', async () => {
  const mended = join(scratchFolder(), 'mended');
  const run = `${TEST_STEP.run} && { test -f ${mended} || test -f notes || rm junit.xml; }`;
  const team = await startCheckedTeam({ gate: { steps: [{ ...TEST_STEP, run }] } });
  const work = await team.submit({ notes: 'notes\n' });
  expect((await checked(team, work)).openChecks).toMatchObject([{ kind: 'tests-dropped', state: 'unanswered' }]);

  writeFileSync(mended, '');
  await team.human.try_gate({ candidate: work.candidate });

  await expect.poll(async () => (await checked(team, work)).openChecks, { timeout: 20_000 }).toEqual([]);
});

test('where early is off, nothing is run unasked, and a deleted test is flagged all the same', async () => {
  const team = await startCheckedTeam({ gate: { early: false } });
  const { task } = await team.submit({ 'tests/sum.txt': null, ...BROKEN });
  await eventAbout(team, task, 'flag.raised');
  expect(await team.human.show_task({ task })).toMatchObject({
    flags: [{ kind: 'tests-dropped', paths: ['tests/sum.txt'] }],
    openChecks: [{ kind: 'tests-weakened', state: 'pending' }],
    gate: null,
  });
  expect(await flagRuns(team)).toEqual([]);

  await team.human.try_gate({ candidate: task });
  expect((await checked(team, { task })).flags).toMatchObject([{ kind: 'tests-weakened' }, { kind: 'tests-dropped' }]);
});

test('autoLand brings the usual test paths, and other testPaths bring a new check', async () => {
  const autoLand = [{ name: 'docs', paths: ['docs'] }];
  const team = await startCheckedTeam({ project: { testPaths: undefined, autoLand } });
  expect(await flagsOf(team, { ...LOOSE, ...BROKEN })).toMatchObject([{ kind: 'tests-weakened' }]);

  await team.human.set_project({ project: 'app', settings: { testPaths: ['spec'] } });
  await expect.poll(async () => (await checked(team, { task: 'T-1' })).flags, { timeout: 20_000 }).toEqual([]);
  await team.human.set_project({ project: 'app', settings: { testPaths: ['tests'] } });
  expect((await checked(team, { task: 'T-1' })).flags).toMatchObject([{ kind: 'tests-weakened' }]);
});

test("a secret in a test's name or its failure is not copied into a flag", async () => {
  const team = await startCheckedTeam({ files: { 'tests/key.txt': `${TOKEN} grep -qx 4 sum\n` } });
  const flags = await flagsOf(team, { ...LOOSE, ...BROKEN, 'tests/key.txt': '' });
  expect(flags).toMatchObject([{ kind: 'tests-weakened' }, { kind: 'tests-dropped' }]);
  expect(JSON.stringify(flags)).not.toContain(TOKEN.slice(4));
});

test('a gate that uses secrets is run with the trusted tests only while the code is approved', async () => {
  const go = join(scratchFolder(), 'go');
  const steps = [{ name: 'test', run: `until test -f ${go}; do sleep 0.05; done; sh run-tests.sh` }];
  const team = await startCheckedTeam({ gate: { steps, env: { KEY: { value: 'hidden-value' } } } });
  const work = await team.submit({ ...LOOSE, ...BROKEN });
  const { task, candidate } = work;
  await team.reviewer.give_verdict({ candidate, verdict: 'approve' });
  await eventAbout(team, task, 'gate.started');
  await team.reviewer.give_verdict({ candidate, verdict: 'changes', reason: 'Wait.' });
  writeFileSync(go, '');
  await eventAbout(team, task, 'gate.ended');

  // This one is checked by a later step of the queue.
  await eventAbout(team, (await team.submit({ 'tests/name.txt': null })).task, 'flag.raised');
  expect(await flagRuns(team)).toEqual([]);
  await team.reviewer.give_verdict({ candidate, verdict: 'approve' });
  expect((await checked(team, work)).flags).toMatchObject([{ kind: 'tests-weakened' }]);
});

test("a change that reuses another's green gate run is checked all the same", async () => {
  const team = await startCheckedTeam();
  // The other order gives another message, and so another commit of the same tree.
  await flagsOf(team, { ...BROKEN, ...LOOSE });
  expect(await flagsOf(team, { ...LOOSE, ...BROKEN })).toMatchObject([{ kind: 'tests-weakened' }]);
  // The base once, and the trusted tests for each: a failure is not reused.
  expect(await flagRuns(team)).toHaveLength(3);
});
