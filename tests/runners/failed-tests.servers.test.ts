import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';
import { startRedis, startWorker } from './worker-rig.js';

test("the failed tests of a worker's report reach the service, without the worker's secret, and can be quarantined", async () => {
  await startRedis();
  const report =
    '<testsuite><testcase name=\\"logs in\\"><failure message=\\"$KEY was refused\\"/></testcase></testsuite>';
  const steps = [{ name: 'test', run: `echo "${report}" >junit.xml; exit 1`, junit: 'junit.xml' }];
  const team = await startTeam({ gate: { steps, runner: { kind: 'workers' }, env: { KEY: { fromEnv: 'KEY' } } } });
  await startWorker(team, 'ant', [], { KEY: 'hush-hush' });

  await expect(team.land(await team.approved({ a: '1' }))).rejects.toMatchObject({
    fields: { failureLines: 'logs in\n  *** was refused' },
  });

  await team.human.quarantine_test({ project: 'app', test: 'logs in', reason: 'The key has run out', until: '1d' });
  const { gateRun } = await team.land(await team.approved({ b: '1' }));
  expect(await team.coder.show_test_report({ run: String(gateRun) })).toMatchObject({
    tests: [{ test: 'logs in', excused: true, message: '*** was refused' }],
  });
});
