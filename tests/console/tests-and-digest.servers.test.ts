import { expect, test } from 'vitest';
import { isolatedEnv } from '../../scripts/isolated-env.js';
import { startSuite } from '../broker/tests/suite-rig.js';
import { Shell } from '../support/cli.js';
import { eventAbout } from '../support/events.js';
import { answer, button, open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

test('a person follows a failure to its flaky test, quarantines it, and finds the landing in the digest', async () => {
  const team = await startSuite({ solo: true, files: { 'tests/&lt;u&gt;odd': 'true' } });
  await team.tryTip();
  team.clockFails();
  await team.tryTip();
  const { task, candidate } = await team.submit({ a: '1' });
  await team.human.approve_task({ candidate });
  const { body } = await eventAbout(team, task, 'landing.refused');
  const page = await openConsole(team);
  const main = page.locator('main');

  await open(page, `gate-runs/${String(body.run)}`);
  await sees(page.getByLabel('Steps'), '2 passed, 1 failed');
  await page.getByRole('link', { name: 'suite > clock' }).click();
  await sees(page.getByLabel('Results'), 'too late');
  await sees(page.locator('.page-head'), 'flaky');
  await button(page, 'Quarantine').click();
  await answer(page, { Reason: 'It races' });
  await sees(page.locator('.banner'), 'It races');
  expect(await seriousViolations(page)).toEqual([]);
  await eventAbout(team, task, 'landing.landed');
  await open(page, `tasks/${task}`);
  await sees(main, 'but for tests in quarantine');

  const env = { ...isolatedEnv(team.root), LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human') };
  const shell = new Shell({ cwd: team.root, env });
  expect(await shell.landgate('test', 'show', 'app', 'clock')).toMatch(/It is flaky.*in quarantine until.*It races/s);
  expect(await shell.landgate('test', 'report', task)).toMatch(/failed, in quarantine: suite > clock\n.*too late/);

  await page.setViewportSize({ width: 360, height: 800 });
  await page.getByRole('link', { name: 'Tests', exact: true }).click();
  await sees(main, 'suite > <u>odd');
  expect(await seriousViolations(page)).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(360);
  await page.getByRole('link', { name: 'In quarantine' }).click();
  await button(page, 'Lift').click();
  await answer(page);
  await sees(main, 'No test fits');

  await shell.landgate('test', 'quarantine', 'app', 'sum', '--reason', 'Slow', '--until', '3d');
  expect(await shell.landgate('test', 'list', '--only', 'quarantined')).toMatch(
    /app\/test +0 +0 +until \S+ +suite > sum$/,
  );
  expect(await shell.landgate('test', 'lift', 'app', 'sum')).toBe('suite > sum is not in quarantine.');

  const held = await team.submit({ b: '1' }, { title: '<u>Held</u>' });
  await team.human.task_hold({ task: held.task, reason: 'Not today' });
  await page.getByRole('link', { name: 'Digest' }).click();
  await sees(page.getByLabel('Landed'), 'approved by human');
  await sees(page.getByLabel('Landed'), 'failed in quarantine: suite > clock');
  await sees(page.getByLabel('Stuck'), '<u>Held</u>');
  expect(await seriousViolations(page)).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(360);
  const printed = await shell.landgate('digest', '--peek');
  expect(printed).toMatch(/^So far: 1 landed, 0 flagged, 1 stuck\..*<u>Held<\/u>.*Landed: 1 by human/s);
  await button(page, 'Mark as read').click();
  await page.getByLabel('Landed').waitFor({ state: 'detached' });
  await page.getByLabel('Since').selectOption('A day ago');
  await sees(page.getByLabel('Landed'), 'approved by human');

  await shell.landgate('test', 'quarantine', 'app', 'sum', '--reason', 'Slow', '--until', '3d');
  expect(await shell.landgate('digest')).toContain('suite > sum (app) was put in quarantine');
  expect(await shell.landgate('digest')).not.toContain('suite > sum');
});
