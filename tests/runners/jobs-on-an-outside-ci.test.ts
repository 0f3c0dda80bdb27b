import { expect, test } from 'vitest';
import { gateSettings } from '../../src/protocol/settings/gate-settings.js';
import { startTeam } from '../support/team.js';
import { startReceiver, startStaged } from './outside-rig.js';

const steps = [{ name: 'test', run: 'npm test' }];
const FILES = { '.github/workflows/gate.yml': 'on: push', 'api/a': 'a', 'api/a.md': 'a', 'web/page': 'page' };
const GIVEN = '.github/workflows/gate.yml\napi/a';

test("a webhook's CI gets a commit of the job's inputs alone, and reports on that one", async () => {
  const ci = await startReceiver();
  const jobs = [{ name: 'api', inputs: ['!web', '!**/*.md'], steps }];
  const team = await startTeam({ files: FILES, gate: ci.gate({}, { steps: [], jobs }) });
  const runner = team.as('runner');
  const work = await team.approved({ 'api/a': 'changed' });
  const first = await team.land(work, false);

  const { message } = await ci.delivery('requested', 'G-1');
  const { run, commit, ref } = message;
  expect(message).toMatchObject({ job: 'api', task: null, base: commit, steps });
  await team.source.git('fetch', await team.remote('runner'), ref);
  expect(await team.source.git('log', '--format=%H %s', 'FETCH_HEAD')).toBe(`${commit} Job api`);
  expect(await team.source.git('ls-tree', '-r', '--name-only', commit)).toBe(GIVEN);
  const whole = (await team.human.show_gate_run({ run })).commit;
  await expect(runner.report_gate({ run, commit: whole, state: 'green' })).rejects.toMatchObject({
    code: 'report-mismatch',
  });

  await runner.report_gate({ run, commit, state: 'red', log: 'cat: /ci/app/web/page: No such file or directory' });
  const onTip = (await ci.delivery('requested', 'G-2')).message;
  await runner.report_gate({ run: 'G-2', commit: onTip.commit, state: 'green' });
  const { refusal } = await team.human.show_landing({ landing: first.landing, wait: true });
  expect(JSON.stringify(refusal)).toMatch(/was not given ..web\/page.*projects\.app\.gate\.jobs/);
});

test('a staging branch holds the inputs and the workflow, and a green report on it lands the whole change', async () => {
  const { team, upstream, stagedCommit } = await startStaged();
  team.editBusiness(({ projects }) => {
    Object.assign(projects.app.gate, { steps: [], jobs: [{ name: 'api', inputs: ['api', '!**/*.md'], steps }] });
  });
  const { landing } = await team.land(await team.approved(FILES), false);

  const commit = await stagedCommit('G-1');
  expect(await upstream.git('rev-list', commit)).toBe(commit);
  expect(await upstream.git('ls-tree', '-r', '--name-only', commit)).toBe(GIVEN);
  await team.as('runner').report_gate({ run: 'G-1', commit, state: 'green' });

  expect(await team.human.show_landing({ landing, wait: true })).toMatchObject({ state: 'landed' });
  expect(await team.fileAt('web/page')).toBe('page');
});

test('settings that an outside CI could not honour are refused', () => {
  const problems = (more: object) =>
    gateSettings.safeParse({ steps, runner: { kind: 'staging' }, ...more }).error?.issues.map(({ path }) => path);

  expect(problems({ jobs: [{ name: 'a', inputs: ['a', '!**/*.yml'], steps }] })).toEqual([['jobs', 0, 'inputs']]);
  expect(problems({ limits: { processes: 9 } })).toEqual([['limits']]);
});
