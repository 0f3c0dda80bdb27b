import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { startTeam, type Team } from '../support/team.js';
import { button, sees, useFirefox, useWholeChromium } from './browser.js';
import { startTeamBehindProxy } from './tls-proxy.js';

const SETTINGS = { gate: 'true', project: { peoplePaths: ['**'] }, files: { 'limit.js': 'const limit = 10;\n' } };

async function approveAndSeeItLand(team: Team, page: Page) {
  let loads = 0;
  page.on('load', () => loads++);
  await sees(page, 'Nothing waits on you');
  expect(page.url()).not.toContain('sign-in');
  expect(await page.evaluate('document.cookie')).toBe('');

  const work = await team.submit({ 'limit.js': 'const limit = 20;\n' }, { title: 'Raise the limit' });
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  const { id: decision } = await team.raise(work);
  const toDecide = page.locator('.group', { has: page.getByRole('heading', { name: 'To decide' }) });
  await sees(toDecide, 'Raise the limit');
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await page.locator('.code.added .hljs-keyword').waitFor();
  expect(await page.locator('.code').allTextContents()).toEqual(['const limit = 10;', 'const limit = 20;']);
  expect(await page.locator('.options .authorizes').innerText()).toMatch(/yes.*recommended.*authorizes/s);
  await sees(page, 'only a person may approve');
  await sees(page, 'reviewer approved T-1/1');

  await page.keyboard.press('a');
  expect(await team.human.show_decision({ decision })).toMatchObject({ state: 'open' });
  await page.keyboard.press('Enter');
  await sees(page, 'chosen by human');
  const { commit } = await team.land({ ...work, decision });

  await sees(page.getByRole('region', { name: 'Your answer' }), `Landed on main as ${commit?.slice(0, 7)}`);
  expect(await team.fileAt('limit.js')).toBe('const limit = 20;');
  expect(loads).toBe(0);

  await button(page, 'Sign out').click();
  await sees(page, 'Sign in to Landgate');
  await page.getByLabel('token').fill(await team.tokenOf('coder'));
  await page.keyboard.press('Enter');
  await sees(page, 'The console is for people');
  await page.getByLabel('token').fill(` ${await team.tokenOf('human')} `);
  await page.keyboard.press('Enter');
  await sees(page, 'Raise the limit');
}

describe('a person signs in, reads a diff, approves by keyboard, and sees it land without a reload', () => {
  const inChromium = useWholeChromium();
  const inFirefox = useFirefox();

  test('in Chromium', async () => {
    const team = await startTeam(SETTINGS);
    await approveAndSeeItLand(team, await inChromium(team));
  });

  test('in Firefox', async () => {
    const team = await startTeam(SETTINGS);
    const page = await inFirefox(team);
    expect(await page.evaluate('navigator.userAgent')).toContain('Firefox');
    await approveAndSeeItLand(team, page);
  });

  test('behind nginx, which ends TLS and is set up as the manual says', async () => {
    const { team, publicUrl } = await startTeamBehindProxy(SETTINGS);
    const page = await inChromium(team, { origin: publicUrl });
    await approveAndSeeItLand(team, page);
    expect(new URL(page.url()).origin).toBe(publicUrl);
    expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);
  });
});
