import { expect, test } from 'vitest';
import { open, sees, seriousViolations, useChromium } from '../console/browser.js';
import { startTeam } from '../support/team.js';
import { logShows, startRedis } from './worker-rig.js';

const openConsole = useChromium();

test('the console warns of an empty pool, and shows a worker and its problem as text', async () => {
  await startRedis();
  const team = await startTeam({ gate: { steps: [{ name: 'test', run: 'true' }], runner: { kind: 'workers' } } });
  const runner = team.as('runner');
  const page = await openConsole(team);
  await open(page, 'team/workers');
  await sees(page.locator('main'), 'The pool default has no worker');

  const { run, commit } = await team.human.try_gate({ project: 'app' });
  await logShows(team, run, 'offered');
  const { claim } = await runner.claim_gate({ run, pool: 'default', worker: '<u>ant</u>' });
  await runner.report_gate({ run, commit, claim, state: 'unavailable', log: '<u>no disk</u>' });

  for (const text of ['<u>ant</u>', 'G-1: <u>no disk</u>']) await sees(page.locator('main'), text);
  expect(await page.locator('main :is(u, .banner)').count()).toBe(0);
  expect(await seriousViolations(page)).toEqual([]);
});
