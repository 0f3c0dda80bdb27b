import { expect, test } from 'vitest';
import { eventAbout } from '../support/events.js';
import { startTeam } from '../support/team.js';
import { answer, button, open, sees, useChromium } from './browser.js';

const openConsole = useChromium();

test('a draft that cannot be sent is kept, and stops neither Refuse nor Revoke', async () => {
  const team = await startTeam({ solo: true });
  const { task } = await team.submit({ 'a.txt': 'a\n' });
  await eventAbout(team, task, 'decision.raised');
  const page = await openConsole(team);
  await open(page, 'tasks/T-1');
  await button(page, 'Comment on added line 1').click();
  await page.locator('.draft textarea').fill('Too long. '.repeat(7_000));

  await button(page, 'Refuse').click();
  await answer(page);
  await sees(page.getByRole('alert'), 'Your answer was given, but not all of your comments were sent');
  expect(await team.human.show_decision({ decision: 'D-1' })).toMatchObject({ state: 'refused' });

  await team.coder.retry_landing({ task });
  await eventAbout(team, task, 'decision.raised', 2);
  await team.human.task_hold({ task, reason: 'So that it stays approved.' });
  await team.human.resolve_decision({ decision: 'D-2', choice: 'yes' });
  await button(page, 'Revoke').click();
  await answer(page, { Reason: 'Too soon.' });
  expect(await team.human.show_decision({ decision: 'D-2' })).toMatchObject({ state: 'revoked' });
  await button(page, 'Send 1 unsent comment').waitFor();
});
