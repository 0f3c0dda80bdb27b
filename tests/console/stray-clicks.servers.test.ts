import type { Locator, Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startTeam, type Team } from '../support/team.js';
import { answer, button, open, sees, useChromium, watchCalls } from './browser.js';

const openConsole = useChromium();

async function middleOf(control: Locator): Promise<[number, number]> {
  const { x = 0, y = 0, width = 0, height = 0 } = (await control.boundingBox()) ?? {};
  return [x + width / 2, y + height / 2];
}

/** Stops the page's time, so that "a moment later" does not depend on the machine. */
async function stopClock(page: Page) {
  await page.clock.pauseAt(await page.evaluate<number>('Date.now() + 60_000'));
  return {
    pass: () => page.clock.runFor(1000),
    /** Lets time go on in small steps, and no further than it takes for the text to come or go. */
    async until(text: string, times: number) {
      const shown = async () => {
        await page.clock.runFor(50);
        return page.getByText(text).count();
      };
      await expect.poll(shown, { timeout: 60_000 }).toBe(times);
    },
  };
}

async function queueOfHeldTasks(team: Team, amount: number, options: { hasTouch?: boolean } = {}) {
  for (let made = 0; made < amount; made++) {
    const { task } = await team.human.task_create({ project: 'app', title: 'Waiting', assignee: 'coder' });
    await team.human.task_hold({ task, reason: 'Later.' });
  }
  const page = await openConsole(team, options);
  await page.clock.install();
  await open(page, 'queue');
  const first = button(page, 'Release').first();
  await first.waitFor();
  return { page, first, releases: await watchCalls(page, 'task_release') };
}

test('a double click releases one task, a row that has just moved takes no click, and deliberate clicks all act', async () => {
  const team = await startTeam();
  const { page, first, releases } = await queueOfHeldTasks(team, 7);
  const clock = await stopClock(page);
  const place = await middleOf(first);

  await page.mouse.click(...place);
  await clock.until('is on hold', 6);
  await clock.pass();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(await releases(), 'a slow double click').toHaveLength(1);

  await page.mouse.click(...place);
  await clock.until('is on hold', 5);
  await page.mouse.click(...place);
  expect(await releases(), 'two single clicks').toHaveLength(2);

  await clock.pass();
  await page.mouse.move(5, 300);
  await team.human.task_release({ task: await page.locator('.held .id').first().innerText() });
  await clock.until('is on hold', 4);
  await page.mouse.click(...place);
  expect(await releases(), 'a live update while the pointer is on its way').toHaveLength(2);

  await page.clock.resume();
  await first.dblclick();
  for (const left of [3, 2, 1]) {
    await expect.poll(() => button(page, 'Release').count(), { timeout: 60_000 }).toBe(left);
    await first.click();
  }
  await first.waitFor({ state: 'detached' });
  expect(await releases()).toHaveLength(6);
});

test('what appears under the pointer, or under a finger, takes no click meant for something else', async () => {
  const team = await startTeam();
  const { page, first, releases } = await queueOfHeldTasks(team, 1, { hasTouch: true });
  const pauses = await watchCalls(page, 'pause_branch', 'resume_branch');
  const clock = await stopClock(page);
  const place = await middleOf(first);

  await page.route('**/v1/task_release', (route) => route.abort());
  await page.touchscreen.tap(...place);
  await sees(page, 'did not answer');
  await page.mouse.click(...place);
  expect(await releases(), 'a button that has just answered').toHaveLength(1);
  await button(page, 'Dismiss').click();

  await team.human.task_release({ task: 'T-1' });
  await clock.until('is on hold', 0);
  await page.mouse.move(...place);
  await team.human.task_hold({ task: 'T-1', reason: 'After all.' });
  await clock.until('is on hold', 1);
  await page.mouse.click(...place);
  expect(await releases(), 'a new row').toHaveLength(1);

  await button(page, 'Pause').dblclick();
  expect(await page.evaluate('document.activeElement.name')).toBe('reason');
  await clock.pass();
  const send = await middleOf(button(page.getByRole('dialog'), 'Pause'));
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.mouse.move(...send);
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor();
  await page.mouse.click(...send);
  expect(await pauses(), 'a dialog').toEqual([]);

  await page.clock.resume();
  await page.getByLabel('Reason').fill('one word');
  await page.getByLabel('Reason').dblclick({ position: { x: 15, y: 15 } });
  await page.keyboard.type('a');
  await answer(page);
  await sees(page, 'paused');
  expect(await pauses()).toMatchObject([{ reason: 'a word' }]);
});
