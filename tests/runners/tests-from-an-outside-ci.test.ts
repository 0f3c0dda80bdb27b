import { expect, test } from 'vitest';
import { isolatedEnv } from '../../scripts/isolated-env.js';
import { QUARANTINE, STEP } from '../broker/tests/suite-rig.js';
import { Shell } from '../support/cli.js';
import { outcome } from '../support/outcomes.js';
import { startTeam } from '../support/team.js';
import { startReceiver } from './outside-rig.js';

const reportOf = (failed: string[], message = 'too late') =>
  `<testsuite>${['clock', 'sum']
    .map(
      (name) =>
        `<testcase classname="suite" name="${name}">${failed.includes(name) ? `<failure message="${message}"/>` : ''}</testcase>`,
    )
    .join('')}</testsuite>`;

test("an outside CI's report names the failed tests, and the service alone judges their quarantine", async () => {
  const ci = await startReceiver();
  const team = await startTeam({ gate: ci.gate({}, { steps: [STEP, { name: 'lint', run: 'lint' }] }) });
  const runner = team.as('runner');
  async function start() {
    const { run } = await team.human.try_gate({ project: 'app' });
    return { run, commit: (await ci.delivery('requested', run)).message.commit as string };
  }
  async function end(ofRun: { run: string; commit: string }, ...steps: ('passed' | 'failed')[]) {
    const results = steps.map((state, index) => ({ name: index ? 'lint' : 'test', state }));
    await runner.report_gate({ ...ofRun, state: 'red', steps: results });
    return team.human.show_gate_run({ run: ofRun.run, wait: true });
  }
  async function red(parts: string[], ...steps: ('passed' | 'failed')[]) {
    const ofRun = await start();
    for (const [part, junit] of parts.entries()) await runner.report_tests({ ...ofRun, step: 'test', part, junit });
    return end(ofRun, ...steps);
  }

  const first = await start();
  const env = {
    ...isolatedEnv(team.root),
    LANDGATE_URL: team.url,
    LANDGATE_TOKEN: await team.tokenOf('runner'),
    KEY: 'hush-hush',
  };
  const shell = new Shell({ cwd: team.root, env });
  shell.write({ 'out/junit.xml': reportOf(['clock'], 'hush-hush was refused') });
  const flags = ['--step', 'test', '--commit', first.commit, '--mask', 'KEY'];
  expect(await shell.landgate('test', 'send', first.run, 'out', ...flags)).toBe('Sent for test: 1 passed, 1 failed.');
  expect(await outcome(runner.report_tests({ ...first, step: 'other' }))).toBe('report-mismatch');
  const claimed = [
    { name: 'test', state: 'quarantined' as const },
    { name: 'lint', state: 'passed' as const },
  ];
  expect(await outcome(runner.report_gate({ ...first, state: 'green', steps: claimed }))).toBe('report-mismatch');
  expect(await end(first, 'failed')).toMatchObject({ state: 'red', failureLines: 'suite > clock\n  *** was refused' });
  expect(await outcome(runner.report_tests({ ...first, step: 'test' }))).toBe('gate-run-closed');

  expect(await red([reportOf(['sum'])], 'failed')).toMatchObject({ state: 'red' });
  await team.human.quarantine_test(QUARANTINE);

  const clock = reportOf(['clock']);
  expect(await red([clock], 'failed')).toMatchObject({
    state: 'red',
    failureLines: expect.stringContaining('no result for the step lint'),
  });
  expect(await red([clock], 'failed', 'failed')).toMatchObject({ state: 'red', failedStep: 'lint' });
  expect(await red([], 'failed', 'passed')).toMatchObject({ state: 'red' });
  expect(await red([clock, '<testsuite>'], 'failed', 'passed')).toMatchObject({ state: 'red' });
  expect(await red([reportOf(['clock', 'sum'])], 'failed', 'passed')).toMatchObject({ state: 'red' });
  expect(await red([clock], 'failed', 'passed')).toMatchObject({ state: 'green', steps: claimed });
});
