import { expect, test } from 'vitest';
import { KEPT_REPORTS } from '../../../src/broker/tests/expire-reports.js';
import { agentOf } from '../../mcp/in-process.js';
import { editRecord } from '../../upkeep/record-editing.js';
import { CLOCK, FAILING, STEP, startSuite } from './suite-rig.js';

test('a test is flaky once it has passed and failed on the same files, and not when a change broke it', async () => {
  const team = await startSuite();
  const agent = await agentOf(team, 'coder', 'all');
  await team.tryTip();
  const refusal = await team.land(await team.approved({ 'tests/sum': FAILING })).catch((error) => error);
  expect(refusal.fields.failureLines).toBe('suite > sum\n  2 is not 3');
  expect((await agent.use('show_test_report', { run: refusal.fields.gateRun })).tests).toMatchObject([
    { test: 'suite > sum', state: 'failed', flaky: false, message: '2 is not 3' },
    { test: 'suite > clock', state: 'passed' },
  ]);
  expect((await agent.use('list_tests', { only: 'flaky' })).tests).toEqual([]);

  team.clockFails();
  const { run } = await team.tryTip();

  expect((await agent.use('list_tests')).tests).toMatchObject([
    { test: 'suite > clock', failures: 1, flaky: true, lastFailure: { run, message: 'too late' } },
    { test: 'suite > sum', failures: 1, flaky: false },
  ]);
  expect(await agent.use('show_test', { project: 'app', test: 'clock' })).toMatchObject({
    counts: { passed: 2, failed: 1 },
    history: [{ run, state: 'failed', flaky: true }, { state: 'passed', candidate: 'T-1/1' }, { state: 'passed' }],
  });
  const first = await team.coder.list_tests({ limit: 1 });
  expect(await team.coder.list_tests({ cursor: first.cursor })).toMatchObject({
    tests: [{ test: 'suite > sum' }],
    cursor: null,
  });
  expect(await agent.refusal('show_test', { project: 'app', test: 'CLO' })).toMatchObject({
    code: 'not-found',
    message: expect.stringContaining('There is “suite > clock”'),
    next: expect.stringContaining('list_tests(project: app)'),
  });
});

test('a retry that passes shows a flaky test, and each job has a history of its own, by its own inputs', async () => {
  const job = (name: string, ...inputs: string[]) => ({
    name,
    inputs: ['run-tests', 'tests', ...inputs],
    steps: [STEP],
  });
  const team = await startSuite({
    gate: { steps: [], jobs: [job('api'), job('web', 'web')], retries: 1, early: false },
    files: { 'tests/second': 'test $LANDGATE_ATTEMPT = 2' },
  });
  await team.tryTip();
  await team.land(await team.approved({ unseen: 'by either job' }));
  const flaky = async () =>
    (await team.coder.list_tests({ only: 'flaky' })).tests.map(({ job, test }) => `${job}: ${test}`).sort();
  team.clockFails();

  await team.human.try_gate({ candidate: (await team.approved({ web: 'new' })).candidate, wait: true });
  expect(await flaky()).toEqual(['api: suite > second', 'web: suite > second']);
  await expect(team.coder.show_test(CLOCK)).rejects.toMatchObject({ message: expect.stringContaining('job web') });
  expect(await team.coder.show_test({ ...CLOCK, job: 'web' })).toMatchObject({ failures: 1, flaky: false });

  await team.tryTip();
  expect(await flaky()).toContain('api: suite > clock');
});

test('old reports go with their tests, apart from the latest of landed work', async () => {
  const team = await startSuite();
  const landed = await team.tryTip();
  const work = await team.approved({ 'tests/gone': FAILING });
  const tried = await team.human.try_gate({ candidate: work.candidate, wait: true });
  await team.stop();
  editRecord(
    team.home.root,
    `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${KEPT_REPORTS.newest})
    INSERT INTO test_reports (run, project, job, step, inputs, ran) SELECT 'filler ' || n, 'app', '', 'test', '', 0 FROM numbers`,
  );
  await team.restart();

  await team.tryTip();

  expect((await team.coder.show_test_report({ run: landed.run })).tests).toHaveLength(2);
  expect((await team.coder.show_test_report({ run: tried.run })).steps).toMatchObject([
    { problem: { why: 'it is no longer kept' } },
  ]);
  expect((await team.coder.list_tests()).tests.map(({ test }) => test)).toEqual(['suite > clock', 'suite > sum']);
});
