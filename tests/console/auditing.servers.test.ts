import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { addOldEvents } from '../support/old-events.js';
import { startTeam } from '../support/team.js';
import { button, open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

test('on the Team page, a person looks up a commit and downloads the trail of one project and one day', async () => {
  const team = await startTeam({ gate: 'true' });
  const { commit } = await team.land(await team.approved({ a: '' }, { title: 'Mend <u>it' }));
  const waiting = await team.submit({ b: '' });
  for (const project of ['app', 'other']) addOldEvents(team.home.database, project);
  const page = await openConsole(team);
  await open(page, 'team');
  await page.getByRole('link', { name: 'Audit' }).click();
  async function lookUp(id: string) {
    await page.getByLabel('Commit id').fill(id);
    await button(page, 'Look up').click();
  }

  await lookUp('f'.repeat(12));
  await sees(page, 'app has no commit ffffffffffff');
  await lookUp(waiting.commit);
  await sees(page, 'This commit has never landed');
  await lookUp(` ${commit?.slice(0, 9)} `);
  const landed = page.locator('.card', { hasText: 'Landed on main' });
  for (const fact of ['“Mend <u>it”', 'reviewer approved T-1/1', 'cto, in D-1', 'test passed'])
    await sees(landed, fact);
  expect(await seriousViolations(page)).toEqual([]);

  await page.getByLabel('Of project').selectOption('app');
  await page.getByLabel('First day').fill('2020-01-02');
  await page.getByLabel('Last day').fill('2020-01-02');
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download CSV').click()]);

  expect(download.suggestedFilename()).toBe('trail_app_2020-01-02_2020-01-02.csv');
  const [heading, ...rows] = readFileSync(await download.path(), 'utf8')
    .trimEnd()
    .split('\n');
  expect([heading, rows.length]).toEqual(['seq,at,kind,actor,subject,body,hash', 1440]);
  await sees(page, /The file holds 1,?440 events/);
  await page.screenshot({ path: '/tmp/wt/audit.png' });
});
