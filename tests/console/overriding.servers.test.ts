import { expect, test } from 'vitest';
import { eventAbout } from '../support/events.js';
import { startTeam } from '../support/team.js';
import { answer, button, open, sees, seriousViolations, useChromium, watchCalls } from './browser.js';

const openConsole = useChromium();

test('one person refuses; the other cannot approve, only override with a reason, which the first is told', async () => {
  const team = await startTeam({ solo: true, instances: { ada: 'human' } });
  const { task } = await team.submit({ 'a.txt': 'a\n' });
  await eventAbout(team, task, 'decision.raised');
  const [refuser, approver] = [await openConsole(team, { person: 'ada' }), await openConsole(team)];
  const approvals = await watchCalls(approver, 'approve_task');
  for (const page of [refuser, approver]) {
    await open(page, 'tasks/T-1');
    await sees(page, 'merge-gate asks');
  }
  let reconnect = () => {};
  const reconnected = new Promise<void>((resolve) => {
    reconnect = resolve;
  });
  await approver.route('**/v1/show_*', (route) => reconnected.then(() => route.continue()));

  await button(refuser, 'Refuse').click();
  await answer(refuser, { Reason: 'It drops a <u>table</u>.' });
  await sees(refuser, 'ada refused D-1.');
  await button(refuser, 'Approve T-1/1').waitFor();
  await button(approver, 'Approve T-1/1').click();
  await sees(approver.getByRole('alert'), 'ada refused D-1 for T-1/1');
  await button(approver, 'Dismiss').click();

  await approver.keyboard.press('a');
  reconnect();
  await sees(approver.locator('.banner', { hasText: 'ada said no to D-1' }), 'It drops a <u>table</u>.');
  for (const key of ['Enter', 'a', 'Enter']) await approver.keyboard.press(key);
  expect(await approvals()).toHaveLength(1);

  await team.coder.retry_landing({ task });
  await eventAbout(team, task, 'decision.raised', 2);
  await open(approver, 'decisions/D-2');
  await sees(approver, 'merge-gate asks');
  await sees(approver.locator('.banner'), 'It drops a <u>table</u>.');
  expect(await approver.getByRole('button', { name: /Approve|Waive/ }).count()).toBe(0);

  const dialog = approver.getByRole('dialog');
  await button(approver, 'Override the refusal…').click();
  await button(dialog, 'Override and approve').click();
  expect(await approvals(), 'without a reason').toHaveLength(1);
  expect(await seriousViolations(approver)).toEqual([]);
  await dialog.getByLabel('Reason').fill('The table is unused.');
  await team.as('ada').resolve_decision({ decision: 'D-2', choice: 'no', reason: 'Billing reads it. See T-1.' });
  await dialog.getByLabel('Reason').press('Control+Enter');
  await sees(dialog.getByRole('alert'), 'Billing reads it.');
  expect(await team.human.show_task({ task })).toMatchObject({ standingRefusal: { decision: 'D-2' }, verdicts: [] });

  await button(dialog, 'Cancel').click();
  await sees(approver, 'ada said no to D-2');
  await button(approver, 'Override the refusal…').click();
  await dialog.waitFor();
  expect(await dialog.getByLabel('Reason').inputValue(), 'kept from the refused try').toBe('The table is unused.');
  await approver.keyboard.press('Control+a');
  await approver.keyboard.type('Billing has moved.');
  await answer(approver);
  await sees(approver.getByRole('region', { name: 'Your answer' }), 'Landed on main');

  await open(refuser, 'inbox');
  await sees(refuser, 'human approved T-1/1, though you refused D-2: Billing has moved.');
  await open(refuser, 'activity/trail?kind=decision');
  await sees(refuser.locator('.event', { hasText: 'human overrode the refusal by ada of D-2' }), 'Billing has moved.');
});

test("a revoked reviewer's approval is shown to have lapsed", async () => {
  const team = await startTeam();
  const { candidate, branch } = await team.submit({ 'a.txt': 'a\n' });
  await team.reviewer.give_verdict({ candidate, verdict: 'approve' });
  await team.human.revoke_instance({ instance: 'reviewer' });
  await team.submit({ 'a.txt': 'b\n' }, { branch });
  const page = await openConsole(team);

  await open(page, 'tasks/T-1/1?timeline=1');
  await sees(page.locator('.timeline'), 'human ended the approval by reviewer of T-1/1');
  await sees(page.locator('.checks li', { hasText: 'reviewer approved T-1/1' }), 'lapsed');
});
