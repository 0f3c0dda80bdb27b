import Database from 'better-sqlite3';
import type { Page } from 'playwright-core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { REFUSAL_EVENTS } from '../../src/protocol/limits.js';
import { outcome } from '../support/outcomes.js';
import { startTeam } from '../support/team.js';
import { button, open, sees, useChromium } from './browser.js';

const openConsole = useChromium();
const PATIENCE = { timeout: 30_000 };

const tiles = async (page: Page) => (await page.locator('.tiles dd').allTextContents()).slice(0, 3).join(' ');

test('the figures equal a count by hand: by local days, for today, without withdrawn landings, and past the bars', async () => {
  // Berlin's clocks go forward on 31 March, so this is late on the 29th, and by April's offset early on the 30th.
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2030-03-29T22:30:00Z'), shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const team = await startTeam({ gate: { steps: [{ name: 'test', run: 'test ! -e broken' }], early: false } });
  await team.land(await team.approved({ a: '1' }));
  vi.setSystemTime(new Date('2030-03-31T22:30:00Z'));
  expect(await outcome(team.land(await team.approved({ broken: '' })))).toBe('gate-failed');
  await team.human.pause_branch({ project: 'app', branch: 'main' });
  const work = await team.approved({ b: '1' });
  const { task } = work;
  await team.land(work, false);
  await team.human.task_hold({ task, reason: 'Wait' });
  await team.human.show_landing({ landing: 'L-3', wait: true });
  await team.human.task_release({ task });
  await team.human.cancel_landing({ landing: (await team.land(work, false)).landing });
  await team.land(work, false);
  await team.human.task_close({ task, reason: 'Not needed' });
  await team.human.show_landing({ landing: 'L-5', wait: true });
  const database = new Database(team.home.database);
  const columns =
    'project, branch, purpose, base, "commit", tree, digest, stepNames, state, startedAt, endedAt, endedSeq';
  const copyRun = database.prepare(
    `INSERT INTO gate_runs (${columns}) SELECT ${columns} FROM gate_runs WHERE id = 'G-1'`,
  );
  database.transaction(() => Array.from({ length: 63 }, () => copyRun.run()))();
  database.close();
  const page = await openConsole(team, { timezoneId: 'Europe/Berlin' });

  await open(page, 'activity?days=7');
  await expect.poll(() => tiles(page), PATIENCE).toBe('1 1 3');
  const rows = await page.locator('[aria-label="Landings a day"] tbody tr').allTextContents();
  expect(rows.slice(-4)).toEqual(['Mar 291––', 'Mar 30–––', 'Mar 31–––', 'Apr 1–13']);
  await sees(page, 'The latest 60 of 65.');

  await page.getByLabel('Period').selectOption('Today');
  await expect.poll(() => tiles(page), PATIENCE).toBe('0 1 3');
  expect(await page.getByText('The latest').count()).toBe(0);
  expect(await outcome(team.human.show_activity({ timeZone: 'Berlin' }))).toBe('invalid-request');
});

test("a project's trail has the refusals on its tasks, counted ones too, and none of another project", async () => {
  const team = await startTeam();
  await team.human.add_project({ name: 'site', from: team.source.folder, gate: { steps: [], sandbox: 'none' } });
  const { task } = await team.submit({ a: '1' });
  const elsewhere = await team.human.task_create({ project: 'site', title: 'Other' });
  for (let tries = 0; tries < REFUSAL_EVENTS.alikePerHour + 2; tries++)
    await outcome(team.coder.retry_landing({ task }));
  await outcome(team.coder.retry_landing({ task: elsewhere.task }));
  await team.restart();
  const page = await openConsole(team);
  const events = page.locator('.event');

  await open(page, 'activity?project=app');
  await page.getByRole('link', { name: 'Trail' }).click();
  await page.getByLabel('What').selectOption('Refused calls and pushes');

  await page.waitForURL(/kind=/);
  await button(page, 'Show older').click();
  await expect.poll(() => events.count(), PATIENCE).toBe(REFUSAL_EVENTS.alikePerHour + 1);
  await sees(events.first(), 'counted further refusals (2 review-missing) of');
  await sees(events.last(), task);
  await page.getByLabel('Project').selectOption('site');
  await expect.poll(() => events.allTextContents(), PATIENCE).toEqual([expect.stringContaining(elsewhere.task)]);
});
