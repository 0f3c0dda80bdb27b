import { test } from 'vitest';
import { startTeam } from '../support/team.js';
import { button, open, sees, useChromium } from './browser.js';

const openConsole = useChromium();

test('making an administrator a member shows the tokens that they made for others', async () => {
  const team = await startTeam({ instances: { boss: 'human' } });
  const { id } = await team.as('boss').create_token({ instance: 'cto' });
  const page = await openConsole(team);
  await open(page, 'team/instances');

  const row = page.getByRole('row').filter({ has: page.getByRole('rowheader', { name: 'boss', exact: true }) });
  await button(row, 'Change').click();
  await page.getByLabel('Standing').selectOption('member');
  await button(page, 'Save').click();

  await sees(page.getByRole('dialog', { name: 'boss is now a member' }), id);
});
