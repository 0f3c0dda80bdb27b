import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';

const workspace = (name: string, more: object) => JSON.stringify({ name, version: '1.0.0', ...more });
const scripts = { test: 'node test.js' };

test('suggested jobs run under the real npm, and one that lacks a file lands once it is given what the refusal names', async () => {
  const team = await startTeam({
    files: {
      '.npmrc': 'offline=true\naudit=false\nupdate-notifier=false\n',
      'package.json': '{"workspaces": ["api", "lib", "web"]}',
      'lib/package.json': workspace('lib', {}),
      'lib/index.js': '',
      'api/package.json': workspace('api', { scripts, dependencies: { lib: '*' } }),
      'api/test.js': "require('lib')",
      'web/package.json': workspace('web', { scripts }),
      'web/test.js': "throw new Error('no change here needs this job')",
      'shared/words.js': '',
    },
  });
  const { jobs } = await team.human.suggest_jobs({ project: 'app' });
  await team.human.set_project({ project: 'app', settings: { gate: { jobs } } });
  const work = await team.approved({ 'lib/index.js': "require('../shared/words')" });

  await expect(team.land(work)).rejects.toMatchObject({
    code: 'gate-failed',
    fields: { failureLines: expect.stringMatching(/^The job api was not given "shared\/words.js"/) },
  });

  jobs[0]?.inputs.push('shared/words.js');
  await team.human.set_project({ project: 'app', settings: { gate: { jobs } } });
  expect(await team.land(work)).toMatchObject({ state: 'landed' });
});
