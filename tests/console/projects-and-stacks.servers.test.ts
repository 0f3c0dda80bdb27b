import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';
import { answer, button, open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

test("a person reads a stack's facts, climbs it from the bottom, changes the project and removes it", async () => {
  const team = await startTeam({ project: { reviews: [{ from: ['human'] }], peoplePaths: ['<b>ci'] } });
  await team.submit({ low: 'low\n' }, { branch: 'low' });
  await team.submit({ other: 'other\n' });
  await team.submit({ '<b>ci': 'one\ntwo\n' }, { from: 'low' });
  const page = await openConsole(team);
  const row = page.locator('.rows li', { hasText: 'T-3/1' });
  for (const text of ['by coder', '1 file, +2 −0', 'stacked on T-1/1', 'It changes <b>ci']) await sees(row, text);
  expect(await seriousViolations(page)).toEqual([]);

  await row.getByRole('link').click();
  await page.getByRole('link', { name: 'Read T-1/1 first' }).click();
  await button(page, 'Approve T-1/1').click();
  await sees(page, 'You approved T-1/1');
  await page.getByRole('link', { name: 'Next' }).click();
  await button(page, 'Approve T-3/1').waitFor();

  await open(page, 'queue');
  await button(page, 'Settings…').click();
  await page.getByLabel('Other settings').fill('{"gate": {"slots": 0}}');
  await button(page, 'Save').click();
  await sees(page.getByRole('dialog'), 'gate.slots');
  expect(await seriousViolations(page)).toEqual([]);
  await answer(page, { 'Other settings': '{"gate": {"slots": 3}}', 'Protected branches': 'main release/*' });
  await sees(page, '0 of 3 slots busy');
  expect((await team.human.list_projects()).projects).toMatchObject([{ protect: ['main', 'release/*'] }]);

  await button(page, 'Suggest jobs…').click();
  await sees(page, 'names a workspace that exists');
  await button(page, 'Dismiss').click();

  await button(page, 'Remove the project…').click();
  await page.getByLabel('to confirm').fill('lib');
  await button(page, 'Remove the project').click();
  await sees(page.getByRole('dialog'), 'That is not its name');
  await answer(page, { 'to confirm': 'app' });
  await sees(page, 'No project is guarded yet');
});

test('a person has jobs suggested, and saves them', async () => {
  const member = '{"name": "<b>api", "scripts": {"test": "true"}}';
  const team = await startTeam({
    files: { 'package.json': '{"workspaces": ["*"]}', 'api/package.json': member, '<i>': '' },
  });
  const page = await openConsole(team);
  await open(page, 'queue');

  await button(page, 'Suggest jobs…').click();
  await sees(page.getByRole('dialog'), 'No job sees anything in: <i>.');
  expect(await seriousViolations(page)).toEqual([]);
  await button(page, 'Save as its jobs').click();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });

  expect(JSON.parse(readFileSync(team.home.business, 'utf8')).projects.app.gate).toMatchObject({
    sandbox: 'none',
    jobs: [{ name: '<b>api', inputs: ['api', 'package.json'] }],
  });
});
