import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';
import { answer, button, open, sees, seriousViolations, signInAs, useChromium, watchCalls } from './browser.js';

const openConsole = useChromium();

test('a note outlives its page and its session, forms complain in words, and a hung service is not live', async () => {
  const team = await startTeam({ instances: { ada: 'human' } });
  await team.submit({ 'a.txt': 'a\n' });
  const page = await openConsole(team);
  const dialog = page.getByRole('dialog');
  const holdNote = async () => {
    await button(page, 'Hold').click();
    return dialog.getByLabel('Reason').inputValue();
  };

  await open(page, 'tasks/T-1');
  await button(page, 'Priority').click();
  await dialog.getByLabel('Higher').fill('5000');
  await page.keyboard.press('Enter');
  await sees(dialog.getByRole('alert'), /^Priority: expected at most 1,000\.$/);
  await button(dialog, 'Cancel').click();

  const holds = await watchCalls(page, 'task_hold');
  await holdNote();
  await dialog.getByLabel('Reason').fill(' \n');
  await page.keyboard.press('Control+Enter');
  expect(await holds()).toEqual([]);
  await page.keyboard.type('Wait for');
  await page.goBack();
  await dialog.waitFor({ state: 'detached' });
  await page.goForward();
  expect(await holdNote()).toBe('Wait for');
  await page.keyboard.type(' legal.');

  const { tokens } = await team.human.list_tokens({ instance: 'human' });
  await team.as('ada').revoke_token({ id: tokens[0].id });
  await sees(page, `Token ${tokens[0].id} was revoked.`);
  await signInAs(page, await team.tokenOf('ada'));
  await button(page, 'Hold').waitFor();
  expect(await dialog.count()).toBe(0);
  expect(await holdNote()).toBe('');
  await button(dialog, 'Cancel').click();
  await button(page, 'Sign out').click();
  await sees(page, 'Sign in to Landgate');
  expect(await page.locator('.banner').count()).toBe(0);
  await signInAs(page, (await team.as('ada').create_token({ instance: 'human' })).token);
  expect(await holdNote()).toBe('Wait for legal.');
  await answer(page);
  await button(page, 'Release').click();
  expect(await holdNote()).toBe('');

  await open(page, 'team/roles');
  await button(page, 'pm').click();
  await dialog.getByRole('heading', { name: 'Duties' }).waitFor();
  await sees(dialog.getByRole('table'), 'The arbiter of the domain');
  await sees(dialog.locator('ol code'), /^receive_messages$/);
  expect(await seriousViolations(page)).toEqual([]);
  await button(dialog, 'Close').click();

  await page.clock.install();
  await page.route('**/v1/read_trail', () => {});
  const hung = page.waitForRequest('**/v1/read_trail');
  await team.as('ada').task_priority({ task: 'T-1', priority: 1 });
  await hung;
  await page.clock.fastForward(30_000);
  await sees(page, 'Reconnecting');
  await page.unroute('**/v1/read_trail');
  await sees(page.locator('.connection'), 'Live');
});
