import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { startGitHub } from '../forge/github.js';
import { SECRET, startReceiver } from '../runners/outside-rig.js';
import { startTeam } from '../support/team.js';
import { answer, button, open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

test('a forge, an account and a webhook are set in the console, and a pull request shows there', async () => {
  const github = await startGitHub();
  const { privateKey, publicKey: key } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  github.state.app = { id: 42, key, permissions: {}, tokenMs: 3_600_000 };
  await github.open('boss', '<b>Add</b> a file', { 'a.txt': 'a' });
  const team = await startTeam({ project: { from: github.bare.folder } });
  const page = await openConsole(team);

  await open(page, 'team/instances');
  await button(page.getByRole('row').filter({ hasText: 'administrator' }), 'Change').click();
  await answer(page, { 'Accounts at forges': `Boss@${github.host}` });
  await sees(page, `boss@${github.host}`);

  const staleTab = await openConsole(team);
  await open(staleTab, 'queue');
  await button(staleTab, 'Forge…').click();
  await sees(staleTab, 'The forge of app');

  await open(page, 'queue');
  await button(page, 'Forge…').click();
  await page.locator('[name=kind]').selectOption('github');
  await page.locator('[name=mirror]').fill(github.url);
  await page.getByLabel("App's id").fill('42');
  expect(await seriousViolations(page)).toEqual([]);
  await page.locator('dialog [type=submit]').click();
  await sees(page, 'An App needs its id and its key.');
  const buffer = Buffer.from(privateKey.export({ type: 'pkcs1', format: 'pem' }));
  await page.getByLabel("App's key").setInputFiles({ name: 'app.pem', mimeType: 'text/plain', buffer });
  await answer(page, { 'Secret of': SECRET });
  await sees(page, '1 open pull request');
  expect(await page.evaluate('JSON.stringify([localStorage, sessionStorage])')).not.toMatch(/PRIVATE|sixteen/);
  await button(page, 'Forge…').click();
  await sees(page, 'It acts as the App 42.');
  await team.human.set_forge({ project: 'app', forge: { pullRequests: 'known' } });
  await answer(page, { 'Bots whose': 'renovate' });
  await answer(staleTab);
  expect(await team.human.set_forge({ project: 'app' })).toMatchObject({
    mirror: { url: github.url },
    forge: { kind: 'github', pullRequests: 'known', bots: ['renovate'] },
    appId: '42',
    webhookUrl: `${team.url}/forge/app`,
  });

  await page.getByRole('link', { name: 'T-1', exact: true }).click();
  await sees(page, 'by human');
  await sees(page, '<b>Add</b> a file');
  expect(await page.getByRole('link', { name: 'pull request #1' }).getAttribute('href')).toBe(
    github.url.replace('.git', '/pull/1'),
  );

  const receiver = await startReceiver(() => 500);
  await open(page, 'team/webhooks');
  await button(page, 'Set a webhook').click();
  await answer(page, { Name: 'deploy', URL: receiver.gate().runner.url, 'Key of': SECRET, kinds: 'task' });
  await team.human.task_create({ project: 'app', title: 'One' });
  await sees(page, 'The webhook answered with status 500.');
  expect(await seriousViolations(page)).toEqual([]);
  await button(page, 'Remove').click();
  await answer(page);
  await sees(page, 'There is no webhook');
});
