import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';

test('a gate that has no sandbox on some branches is warned of, when it is set and by doctor', async () => {
  const { human } = await startTeam({ gate: { sandbox: 'bwrap', steps: [{ name: 'test', run: 'true' }] } });
  const sandbox = async () => (await human.check_health()).checks.find(({ name }) => name === 'sandbox');
  expect(await sandbox()).toMatchObject({ state: 'ok' });

  const branches = { 'release/*': { gate: { sandbox: 'none' } } };
  const { warnings } = await human.set_project({ project: 'app', settings: { branches } });

  expect(warnings).toEqual([expect.stringContaining('sandbox')]);
  expect(await sandbox()).toMatchObject({ state: 'warning', detail: expect.stringContaining('app has none') });
});
