import Database from 'better-sqlite3';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';
import { button, open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();
const PATIENCE = { timeout: 60_000 };

const lists = (page: Page, ...titles: string[]) =>
  expect.poll(() => page.locator('.row-link').allTextContents(), PATIENCE).toEqual(titles);

const isScrolledTo = (page: Page, top: number) => expect.poll(() => page.evaluate('scrollY'), PATIENCE).toBe(top);

test("tasks are found by words, author and the reader's own days, and the address keeps the search", async () => {
  const team = await startTeam({ instances: { 'coder-2': 'coder' } });
  const mend = await team.approved({ a: '' }, { title: 'Mend the login' });
  const check = await team.approved({ b: '' }, { title: 'Test the login', by: 'coder-2' });
  const other = await team.approved({ c: '' }, { title: 'Raise the limit' });
  for (const work of [check, other, mend]) await team.land(work);
  const record = new Database(team.home.database);
  record.exec("UPDATE tasks SET endedAt = '2020-03-01T23:30:00.000Z' WHERE id = 'T-2'");
  record.close();
  const page = await openConsole(team, { timezoneId: 'Asia/Tokyo' });

  await open(page, 'tasks?state=landed');
  await lists(page, 'Mend the login', 'Raise the limit', 'Test the login');
  await page.keyboard.press('/');
  await page.keyboard.type('LOGIN the');
  await lists(page, 'Mend the login', 'Test the login');
  await page.getByLabel('Author').selectOption('coder-2');
  await lists(page, 'Test the login');
  await sees(page.locator('.rows'), 'by coder-2');
  await page.getByLabel('To', { exact: true }).fill('2020-03-01');
  await sees(page, 'No landed tasks match');
  for (const label of ['To', 'From']) await page.getByLabel(label, { exact: true }).fill('2020-03-02');
  await lists(page, 'Test the login');
  expect(await seriousViolations(page)).toEqual([]);

  await page.getByRole('link', { name: 'Open', exact: true }).click();
  await sees(page, 'No open tasks match');
  await page.getByRole('link', { name: 'Search all tasks' }).click();
  await page.getByRole('link', { name: 'Test the login' }).click();
  await sees(page, 'Landed on main');
  await page.goBack();
  await page.reload();
  await lists(page, 'Test the login');
  expect(await page.getByRole('searchbox').inputValue()).toBe('LOGIN the');

  await page.getByRole('searchbox').fill('T-1');
  await page.getByRole('link', { name: 'Clear the filters' }).click();
  await lists(page, 'Raise the limit', 'Test the login', 'Mend the login');
  await open(page, 'tasks?since=soon');
  await sees(page.getByRole('alert'), 'expected a day');
});

test('Back and Forward return to the same place, in a list that had grown and in a diff', async () => {
  const team = await startTeam();
  await team.submit({ long: 'line\n'.repeat(300) }, { title: 'Work, the oldest' });
  for (let n = 1; n <= 120; n++) await team.pm.task_create({ project: 'app', title: `Work ${n}` });
  const page = await openConsole(team);
  await open(page, 'tasks');
  await page.getByRole('searchbox').fill('work');
  await button(page, 'Show older').click();
  const oldest = page.getByRole('link', { name: 'Work, the oldest' });
  await oldest.focus();
  const top = await page.evaluate<number>('scrollY');
  expect(top).toBeGreaterThan(5000);

  await page.keyboard.press('Enter');
  await sees(page.locator('.code'), 'line');
  await isScrolledTo(page, 0);
  await page.evaluate('scrollTo(0, 3000)');
  await page.goBack();
  await isScrolledTo(page, top);
  expect(await page.locator('.row-link:focus').innerText()).toBe('Work, the oldest');
  await page.goForward();
  await isScrolledTo(page, 3000);

  await open(page, 'tasks?query=work');
  await button(page, 'Show older').waitFor();
  await isScrolledTo(page, 0);
});
