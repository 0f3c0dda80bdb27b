import { expect, test } from 'vitest';
import { startTeam, YES_OR_NO } from '../support/team.js';
import { answer, button, open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

test("a tag's decision shows its commit, and a person finds a tag and removes it with a reason", async () => {
  const team = await startTeam();
  const tip = await team.tip();
  const ask = { ...YES_OR_NO, action: 'git.push.tag', target: 'app:v2' } as const;
  const [bound, unbound] = [
    await team.coder.raise_decision({ ...ask, commit: tip }),
    await team.coder.raise_decision({ ...ask, target: 'app:v3' }),
  ];
  const page = await openConsole(team);
  await open(page, `decisions/${bound.id}`);
  await sees(page.locator('.facts'), tip);
  await open(page, `decisions/${unbound.id}`);
  await sees(page.locator('.facts'), 'Any that has been the tip of a protected branch');

  await open(page, 'queue');
  await page.getByText('Tags of app').click();
  await sees(page, 'app has no tags');
  await page.getByText('Tags of app').click();
  const checkout = await team.clone('human');
  for (const tag of ['<u>old', ...Array.from({ length: 21 }, (_, minor) => `v1.${minor}`)])
    await checkout.git('tag', tag);
  await checkout.git('push', 'origin', '--tags');
  await page.getByText('Tags of app').click();
  await sees(page, 'and 2 more');
  expect(await page.locator('.tags li').first().innerText()).toContain(`v1.20 ${tip.slice(0, 7)}`);
  expect(await seriousViolations(page)).toEqual([]);

  await page.getByLabel('Find a tag').fill('old');
  await button(page.locator('.tags li', { hasText: '<u>old' }), 'Remove').click();
  await answer(page, { Reason: 'Pushed by mistake.' });
  await sees(page, 'No tag has that in its name');
  expect(await team.bare.git('tag', '--list', '*old')).toBe('');

  await open(page, 'activity/trail?kind=tag');
  await sees(page.locator('.event', { hasText: 'human removed the tag app:<u>old' }), 'Pushed by mistake.');
});
