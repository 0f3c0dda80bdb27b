import { expect, test } from 'vitest';
import { landedBy, missedBy, withRules } from '../broker/rules/ruled-team.js';
import { startTeam } from '../support/team.js';
import { answer, button, open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

test('a person tries a rule, sets it, sees what it did, and stops it', async () => {
  const team = await startTeam(withRules([], { instances: { lead: 'human' } }));
  const docs = await team.submit({ 'docs/a': 'a' }, { title: '<u>Explain</u>' });
  const code = await team.submit({ 'src/<b>': 'b' });
  await missedBy(team, code);
  const page = await openConsole(team);
  const dialog = page.getByRole('dialog');
  const row = page.getByRole('row', { name: /docs/ });
  await open(page, 'team/rules');
  await sees(page, 'No rule approves changes');

  await button(page, 'Add a rule').click();
  await dialog.getByLabel('Name').fill('docs');
  await dialog.getByLabel('Paths').fill('docs\n !docs/legal \n');
  await dialog.getByLabel('Lines').fill('0');
  await button(dialog, 'Try it on past work').click();
  await sees(dialog.getByRole('alert'), 'maxLines');
  await dialog.getByLabel('Lines').fill('40');
  await button(dialog, 'Try it on past work').click();
  await dialog.getByText('It would have taken 1 of the latest 2 tasks').click();
  await sees(dialog, '<u>Explain</u>');
  expect(await seriousViolations(page)).toEqual([]);
  expect((await team.human.list_rules()).rules).toEqual([]);
  await button(dialog, 'Set the rule').click();
  await sees(dialog, 'The gate has no sandbox');
  await button(dialog, 'Close').click();

  expect(await landedBy(team, docs)).toBe('rule:docs');
  await sees(row, 'paths docs, !docs/legal; up to 40 lines');
  await sees(row, '(1 in 24 h)');
  await open(page, `tasks/${docs.task}`);
  await sees(page, 'The change had 1 file, 1 line and no flag, and is by coder.');
  await open(page, `tasks/${code.task}`);
  await sees(page.locator('.checks'), 'The rule docs does not take it. It changes “src/<b>”');

  await open(page, 'team/rules');
  await button(page, 'Switch all off').click();
  await answer(page, { Reason: 'Release day.' });
  await sees(page, 'human switched all rules off: “Release day.”');
  await button(page, 'Switch all on').click();
  await answer(page);
  await team.as('lead').set_rule({ project: 'app', rule: { name: 'docs', paths: ['docs'], secrets: true } });
  await team.human.revoke_instance({ instance: 'lead' });
  await sees(row, 'lead, who set it, was revoked');
  expect(await seriousViolations(page)).toEqual([]);
  await button(row, 'Restore').click();
  await answer(page);
  await row.getByText('on', { exact: true }).waitFor();

  await button(row, 'Change').click();
  await dialog.getByLabel('Landings').fill('9');
  await button(dialog, 'Try it on past work').click();
  await sees(dialog, 'It replaces the rule of that name.');
  await button(dialog, 'Set the rule').click();
  await button(dialog, 'Close').click();
  expect((await team.human.list_rules()).rules).toMatchObject([
    { rule: { paths: ['docs'], perDay: 9, secrets: true }, setBy: 'human' },
  ]);
  await button(row, 'Remove').click();
  await answer(page);
  await sees(page, 'No rule approves changes');
});
