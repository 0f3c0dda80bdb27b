import Database from 'better-sqlite3';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';
import { button, open, sees, useChromium, watchCalls } from './browser.js';

const openConsole = useChromium();

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

/** The second and later presses reach the page as repeats. */
async function holdDown(page: Page, key: string) {
  for (let times = 0; times < 3; times++) await page.keyboard.down(key);
  await page.keyboard.up(key);
}

test('typing goes to the comment, and only Enter directly after `a` approves', async () => {
  const team = await startTeam({ project: { peoplePaths: ['**'] }, files: { 'a.txt': 'line\n' } });
  const work = await team.submit({ 'a.txt': 'line\n'.repeat(80) });
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  const page = await openConsole(team);
  const approvals = await watchCalls(page, 'approve_task');
  const approve = button(page, 'Approve T-1/1');
  await open(page, 'tasks/T-1');

  await button(page, 'Comment on added line 2').dblclick();
  await page.keyboard.type('add a test');
  expect(await page.getByLabel('Your comment on line 2').inputValue()).toBe('add a test');
  await press(page, 'Escape');
  await button(page, 'Comment on added line 2').click();
  await page.keyboard.type(', data\n');
  expect(await page.getByLabel('Your comment on line 2').inputValue()).toBe('add a test, data\n');
  await press(page, 'Escape');

  await page.locator('span.number.kept').dblclick();
  await page.keyboard.type('and a name');
  expect(await page.getByLabel('Your comment on line 1').inputValue()).toBe('and a name');
  // With no draft to go out first, an approval is sent at once, and so cannot come after the check for it.
  for (const line of [1, 2]) await page.getByLabel(`Your comment on line ${line}`).fill('');
  await press(page, 'Escape');

  const scrolled = () => page.evaluate<number>('scrollY');
  const before = await scrolled();
  await press(page, 'a', 'Space');
  await expect.poll(scrolled, { timeout: 60_000 }).toBeGreaterThan(before);
  await press(page, 'a', 'Escape', 'Space');
  for (const key of ['Escape', 'x', 's', 'j', 'Shift', 'ArrowDown']) await press(page, 'a', key, 'Enter');
  await press(page, 'a', 'Control+Enter');
  expect(await approvals()).toEqual([]);

  await approve.hover();
  await page.mouse.down();
  await page.mouse.move(0, 300);
  await page.mouse.up();
  await press(page, 'Space');
  expect(await approvals(), 'after a click that was taken back').toEqual([]);

  await press(page, 'a');
  await page.evaluate('dispatchEvent(new Event("blur"))');
  await press(page, 'Enter');
  expect(await approvals(), 'after a visit to another window').toEqual([]);

  await press(page, 'a');
  await open(page, 'tasks/T-1?timeline=1');
  await sees(page.locator('.timeline'), 'submitted');
  await press(page, 'Enter');
  expect(await approvals(), 'after a change of page').toEqual([]);

  await press(page, 'a');
  await team.raise(work);
  await sees(page, 'merge-gate asks');
  await press(page, 'Enter');
  expect(await approvals(), 'after a decision was raised').toEqual([]);

  await press(page, 'a');
  await team.submit({ 'a.txt': 'unread\n' }, { branch: work.branch });
  await sees(page, 'T-1 has a newer round');
  await press(page, 'Enter');
  await open(page, 'tasks/T-1/2');
  await button(page, 'Approve T-1/2').waitFor();
  await press(page, 'Enter');
  expect(await approvals(), 'after a new round').toEqual([]);

  await press(page, 'a', 'Enter');
  expect(await approvals()).toMatchObject([{ candidate: 'T-1/2' }]);
  await sees(page, 'human approved T-1/2');
});

test('no button is pressed by a key that was meant to scroll, or is still held down', async () => {
  const team = await startTeam();
  await team.submit({ 'a.txt': 'a\n' });
  await team.human.task_hold({ task: 'T-1', reason: 'Later.' });
  const record = new Database(team.home.database);
  record.exec(`INSERT INTO messages (sender, recipient, class, body, about, at)
    VALUES ('landgate', 'human', 'BLOCK', 'A notice', '{}', '2026-01-01T00:00:00.000Z')`);
  record.close();
  const page = await openConsole(team);
  const calls = await watchCalls(page, 'task_priority', 'task_release', 'receive_messages');

  await button(page, 'Done').waitFor();
  await press(page, 'j', 'j', 'j');
  expect(await page.evaluate('document.activeElement.textContent')).toBe('Done');
  await press(page, 'Space');
  expect(await calls()).toEqual([]);

  await open(page, 'tasks/T-1');
  await button(page, 'Priority').focus();
  await holdDown(page, 'Enter');
  await page.getByRole('dialog').waitFor();
  expect(await calls()).toEqual([]);
  await press(page, 'Escape');

  await page.route('**/v1/task_release', (route) => route.abort());
  await button(page, 'Release').focus();
  await press(page, 'Space');
  await sees(page.getByRole('alert'), 'did not answer');
  await press(page, 'Space', 'Enter');
  expect(await calls()).toEqual([{ task: 'T-1' }]);
});
