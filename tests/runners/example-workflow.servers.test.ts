import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { shipped } from '../../src/protocol/home.js';
import { startProgram } from '../support/cli.js';
import { startStaged } from './outside-rig.js';

const WORKFLOW = shipped('examples', 'landgate-gate.yml');

test('actionlint finds nothing in the example workflow', async () => {
  const { ended } = startProgram(['actionlint', WORKFLOW], { cwd: '/', env: process.env });
  expect(await ended).toEqual({ status: 0, stdout: '', stderr: '' });
});

test("the workflow's report step carries each result of its test job to the landing", async () => {
  const script = readFileSync(WORKFLOW, 'utf8').split('run: |\n')[1] ?? '';
  const { team, stagedCommit } = await startStaged();
  const work = await team.approved({ a: 'a' });
  const ends = [];

  for (const [index, RESULT] of ['cancelled', 'skipped', 'failure', 'success'].entries()) {
    const { landing } = await team.land(work, false);
    const env = {
      PATH: process.env.PATH,
      LANDGATE_URL: `${team.url}/`,
      LANDGATE_TOKEN: await team.tokenOf('runner'),
      GITHUB_REF_NAME: `landgate/G-${index + 1}`,
      GITHUB_SHA: await stagedCommit(`G-${index + 1}`),
      GITHUB_SERVER_URL: 'https://forge.example.com',
      GITHUB_REPOSITORY: 'acme/app',
      GITHUB_RUN_ID: '7',
      GITHUB_RUN_ATTEMPT: '1',
      RESULT,
    };
    const report = (more = {}) =>
      startProgram(['bash', '--norc', '-ec', script], { cwd: '/', env: { ...env, ...more } }).ended;
    expect(await report()).toMatchObject({ status: 0, stderr: '' });
    expect(await report()).toMatchObject({ status: 0 });
    expect(await report({ GITHUB_RUN_ATTEMPT: '2', RESULT: 'success' })).toMatchObject({
      status: 22,
      stdout: expect.stringContaining('gate-run-closed'),
    });
    const { state, refusal } = await team.human.show_landing({ landing, wait: true });
    ends.push(refusal?.code ?? state);
  }

  expect(ends).toEqual(['gate-unavailable', 'gate-unavailable', 'gate-failed', 'landed']);
  const { logTail } = await team.human.show_gate_run({ run: 'G-3' });
  expect(logTail).toContain('https://forge.example.com/acme/app/actions/runs/7');
});
