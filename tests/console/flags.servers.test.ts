import { expect, test } from 'vitest';
import { checked, startCheckedTeam } from '../git-socket/flags/checked-team.js';
import { open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

test('a person meets a flag in the inbox, reads its evidence and follows it to the gate run', async () => {
  const team = await startCheckedTeam({ solo: true });
  await checked(team, await team.submit({ sum: '5\n', 'tests/sum.txt': 'sums true\n', 'tests/<b>.txt': '' }));
  const page = await openConsole(team);
  const row = page.locator('.rows li', { hasText: 'D-1' });
  await sees(row, 'tests weakened');

  await row.getByRole('link').click();
  for (const text of ['Flag: tests weakened', 'It adds tests/<b>.txt', 'wrong answer']) await sees(page, text);
  expect(await seriousViolations(page)).toEqual([]);

  await open(page, 'tasks/T-1');
  await page.getByRole('link', { name: /^Read G-/ }).click();
  await sees(page, 'to check for a flag');
});
