import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';
import { answer, button, open, sees, useChromium } from './browser.js';

const openConsole = useChromium();

test('Next leads from the round that was sent back to the one that answers it', async () => {
  const team = await startTeam({ solo: true });
  const { branch } = await team.submit({ 'a.txt': 'one\n' });
  const page = await openConsole(team);
  await open(page, 'tasks/T-1');
  await button(page, 'Ask for changes').click();
  await answer(page, { Reason: 'Make it two.' });

  await team.submit({ 'a.txt': 'two\n' }, { branch });
  await page.getByRole('link', { name: 'Next' }).waitFor();
  await sees(page, 'T-1 has a newer round');
  await page.keyboard.press('n');
  await button(page, 'Approve T-1/2').waitFor();
});

test('a request for changes that a new round overtakes keeps its words for that round', async () => {
  const team = await startTeam();
  const { branch } = await team.submit({ 'a.txt': 'one\n' });
  const page = await openConsole(team);
  const dialog = page.getByRole('dialog');
  await open(page, 'tasks/T-1');
  await button(page, 'Ask for changes').click();
  await dialog.getByLabel('Reason').fill('A long reason.');
  await team.submit({ 'a.txt': 'two\n' }, { branch });
  await page.keyboard.press('Control+Enter');
  await sees(dialog.getByRole('alert'), 'T-1/2');
  await button(dialog, 'Cancel').click();

  await page.getByRole('link', { name: 'Read T-1/2' }).click();
  await button(page, 'Approve T-1/2').waitFor();
  await button(page, 'Ask for changes').click();
  expect(await dialog.getByLabel('Reason').inputValue()).toBe('A long reason.');
});

test('a file stays unfolded under its reader when its last thread is resolved', async () => {
  const team = await startTeam();
  await team.submit({ 'yarn.lock': 'locked\n' });
  await team.human.start_threads({ candidate: 'T-1/1', comments: [{ path: 'yarn.lock', line: 1, body: 'Why?' }] });
  const page = await openConsole(team);
  await open(page, 'tasks/T-1');
  await sees(page.locator('.thread'), 'Why?');

  await team.coder.answer_thread({ thread: 'C-1', body: 'It is needed.', resolved: true });
  await sees(page.locator('.thread'), 'resolved by coder');
  await page.reload();
  await sees(page.locator('.file'), 'lock file');
  expect(await page.locator('.code').count()).toBe(0);
});

test('a draft whose project is gone can be read and discarded in the inbox', async () => {
  const team = await startTeam();
  await team.submit({ 'a.txt': 'one\n' });
  const page = await openConsole(team);
  await open(page, 'tasks/T-1');
  await button(page, 'Comment on added line 1').click();
  await page.keyboard.type('Worth keeping.');
  await open(page, 'inbox');
  await team.human.task_close({ task: 'T-1', reason: 'The project ends.' });
  await team.human.remove_project({ project: 'app' });

  const banner = page.locator('.banner', { hasText: 'You have 1 unsent comment' });
  await banner.getByText('Read or discard').click();
  await sees(banner, 'Worth keeping.');
  await button(banner, 'Discard').click();
  await banner.waitFor({ state: 'detached' });
});
