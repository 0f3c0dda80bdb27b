import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';
import { open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

test('a person sees a red gate first, with what failed and no recommendation, and can search its log', async () => {
  const team = await startTeam({
    gate: `printf 'FAIL <b>%s</b>\\n# rest\\n' sum; seq 3000; exit 1`,
    project: { peoplePaths: ['**'] },
  });
  const work = await team.submit({ a: '1' });
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  await team.raise(work);
  await team.human.try_gate({ candidate: work.candidate, wait: true });
  const page = await openConsole(team);

  await open(page, 'tasks');
  await sees(page.locator('main'), 'The gate failed at test');
  await open(page, 'tasks/T-1');
  await sees(page.locator('.banner'), 'Waits on coder');
  await sees(page.getByLabel('What failed'), 'FAIL <b>sum</b>');
  await sees(page.locator('.options'), 'authorizes');
  expect(await page.getByText('recommended').count()).toBe(0);

  await page.getByRole('link', { name: 'G-1' }).first().click();
  const box = page.getByLabel('Search the log');
  await box.fill('2999');
  await box.press('Enter');
  await sees(page.getByLabel('Matching lines'), '3002: 2999');
  expect(await seriousViolations(page)).toEqual([]);
  await box.fill('no such words');
  await box.press('Enter');
  await sees(page, 'No line holds that text.');
  await box.fill('');
  await sees(page.locator('.log.tall'), 'G-1: red');
});
