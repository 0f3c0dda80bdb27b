import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';
import { button, open, sees, useChromium } from './browser.js';

const openConsole = useChromium();

const numbered = (name: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${name} ${index + 1}\n`).join('');
const fileIn = (page: Page, path: string) =>
  page.locator('article.file').filter({ has: page.getByRole('heading', { name: path }) });

/** A black bitmap, one pixel high. */
function bitmap(width: number) {
  const file = Buffer.alloc(54 + 4 * width);
  file.write('BM');
  for (const [at, value] of [
    [2, file.length],
    [10, 54],
    [14, 40],
    [18, width],
    [22, 1],
    [26, 0x20_0001],
  ])
    file.writeUInt32LE(value, at);
  return file;
}

test('a reader sees context, images and marks, and keeps track of what is read', async () => {
  const team = await startTeam({
    files: {
      '.gitattributes': 'api.ts linguist-generated\n',
      'code.txt': numbered('code', 100),
      'dos.txt': 'one\ntwo\n',
      'logo.bmp': bitmap(20),
      'run.sh': 'true\n',
    },
  });
  const first = {
    '.gitattributes': '*.txt linguist-generated\n',
    'api.ts': 'made by a tool\n',
    'big.txt': numbered('big', 300),
    'code.txt': numbered('code', 100).replace('code 10\n', 'new\nlines\n').replace('code 70\n', ''),
    'dos.txt': 'one\r\ntwo\r\n',
    'logo.bmp': bitmap(30),
    'yarn.lock': 'locked\n',
    'z.txt': numbered('z', 300),
  };
  const checkout = await team.clone();
  const submit = async (files: typeof first) => {
    chmodSync(join(checkout.folder, 'run.sh'), 0o755);
    await checkout.commit(files);
    await checkout.git('push', 'origin', 'HEAD:refs/heads/work');
    await team.coder.request_review({ project: 'app', branch: 'work' });
  };
  await submit(first);
  const page = await openConsole(team);
  const unfolded = () => page.locator('h3 [aria-expanded=true]').allInnerTexts();

  await page.route('**/v1/read_diff', (route) => route.fulfill({ status: 500, json: {} }));
  await open(page, 'tasks/T-1');
  await sees(page.getByRole('alert'), 'The service failed');
  await button(page, 'Ask for changes').waitFor();
  expect(await page.getByRole('button', { name: /Approve|Waive/ }).count()).toBe(0);
  await page.unroute('**/v1/read_diff');
  await button(page, 'Retry loading the change').click();
  await button(page, 'Approve T-1/1').waitFor();

  expect(await unfolded()).toEqual(['.gitattributes', 'big.txt', 'code.txt', 'dos.txt', 'logo.bmp', 'run.sh', 'z.txt']);
  const marks = {
    'api.ts': 'generated',
    'yarn.lock': 'lock file',
    'dos.txt': 'LF → CRLF',
    'run.sh': 'file → executable',
  };
  for (const [path, mark] of Object.entries(marks)) await sees(fileIn(page, path).locator('header'), mark);
  await sees(fileIn(page, 'logo.bmp'), 'Before 20 × 1, 134 bytes');
  await sees(fileIn(page, 'logo.bmp'), 'After 30 × 1, 174 bytes');

  const code = fileIn(page, 'code.txt');
  await button(code, 'Show more after line 14').click();
  await button(code, 'Show 33 lines').waitFor();
  expect(await code.locator('.line', { hasText: 'code 33' }).locator('> *').allInnerTexts()).toEqual([
    '33',
    '34',
    'code 33',
  ]);
  await button(code, 'Show the whole file').click();
  await sees(code, 'code 100');
  expect(`${(await code.locator('.code:not(.removed)').allTextContents()).join('\n')}\n`).toBe(first['code.txt']);

  const big = fileIn(page, 'big.txt');
  await big.getByText('big 250').scrollIntoViewIfNeeded();
  await big.getByRole('button', { name: 'big.txt' }).dispatchEvent('click');
  await big.getByText('big 250').waitFor({ state: 'detached' });
  const top = (await code.boundingBox())?.y;
  expect(top, 'the file after the folded one').toBeGreaterThan(50);
  expect(top).toBeLessThan(200);

  for (const file of [big, code]) await file.getByLabel('Read', { exact: true }).check();
  await submit({ ...first, 'code.txt': `${first['code.txt']}more\n` });
  await page.getByRole('link', { name: 'Read T-1/2' }).click();
  await button(page, 'Approve T-1/2').waitFor();
  await sees(page, '1 read');
  expect((await unfolded()).slice(0, 2)).toEqual(['.gitattributes', 'code.txt']);

  await page.getByLabel('Show', { exact: true }).selectOption('T-1/1');
  await sees(page, '1 file changed');
  await page.reload();
  await sees(page, '1 file changed');
  await page.goBack();
  await sees(page, '9 files changed');
  await open(page, 'tasks/T-1/2?since=T-1/2');
  await sees(page, '9 files changed');
});
