import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import type { Page, Route } from 'playwright-core';
import { expect, test } from 'vitest';
import { eventAbout } from '../support/events.js';
import { startTeam, type Team } from '../support/team.js';
import { answer, button, open, sees, seriousViolations, signInAs, useChromium } from './browser.js';

const openConsole = useChromium();
const SOON = { timeout: 30_000 };

const numbered = (name: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${name} ${index + 1}\n`).join('');
const fileIn = (page: Page, path: string) =>
  page.locator('article.file').filter({ has: page.getByRole('heading', { name: path }) });
const threadIn = (page: Page, id: string) => page.getByRole('group', { name: `Thread ${id}` });
const barOf = (page: Page) => page.getByRole('region', { name: 'Your answer' });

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

async function switchTo(page: Page, team: Team, person: string) {
  await button(page, 'Sign out').click();
  await signInAs(page, await team.tokenOf(person));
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

test('threads go on through rounds, drafts stay with their writer, and a page follows the live decision', async () => {
  const files = { 'a.txt': numbered('a', 40), 'old.txt': numbered('old', 9) };
  const team = await startTeam({ solo: true, instances: { ada: 'human' }, files });
  const renamed = { 'old.txt': null, 'new.txt': numbered('old', 8) };
  const { branch } = await team.submit({ ...renamed, 'a.txt': `${files['a.txt']}first\n` });
  await eventAbout(team, 'T-1', 'decision.raised');
  const page = await openConsole(team);
  const comment = async (path: string, line: string, body: string) => {
    await button(fileIn(page, path), `Comment on ${line}`).click();
    await page.keyboard.type(body);
    await page.keyboard.press('Escape');
  };
  const threads = async () =>
    (await team.coder.show_task({ task: 'T-1' })).threads.map(
      ({ candidate, path, line, comments }) =>
        `${candidate} ${path}:${line} ${comments.map(({ author, body }) => `${author}: ${body}`).join(' ')}`,
    );

  await open(page, 'decisions/D-1');
  await comment('new.txt', 'removed line 9', 'Keep it.');
  await switchTo(page, team, 'ada');
  await comment('a.txt', 'added line 41', 'Why?');
  expect(await page.locator('.draft').count()).toBe(1);
  await button(page, 'Refuse').click();
  await answer(page);
  expect(await threads()).toEqual(['T-1/1 a.txt:41 ada: Why?']);

  await team.coder.retry_landing({ task: 'T-1' });
  await sees(barOf(page), 'Land T-1/1 on main?');
  await team.human.task_hold({ task: 'T-1', reason: 'So that it stays approved.' });
  await team.as('ada').resolve_decision({ decision: 'D-2', choice: 'yes' });
  await sees(page.locator('.columns .options .authorizes'), 'chosen by ada');
  await button(page, 'Revoke').click();
  await answer(page, { Reason: 'Too soon.' });
  await sees(barOf(page), 'ada revoked D-2.');
  await team.human.task_release({ task: 'T-1' });
  await team.coder.retry_landing({ task: 'T-1' });
  await sees(page, 'The merge was raised again, as D-3');
  await sees(barOf(page), 'Land T-1/1 on main?');

  await team.submit({ ...renamed, 'a.txt': `top\n${files['a.txt']}second\n` }, { branch });
  await team.coder.start_threads({
    candidate: 'T-1/2',
    comments: [{ path: 'a.txt', line: 20, body: 'Far from a hunk.' }],
  });
  await page.keyboard.press('1');
  await switchTo(page, team, 'human');
  await sees(page, 'You have 1 unsent comment');
  await page.locator('.banner').getByRole('link', { name: 'T-1/1' }).click();
  await page.getByRole('link', { name: 'Read T-1/2' }).click();
  await sees(page.getByRole('region', { name: 'Comments outside this diff' }), 'old.txt:9 (in the base) of T-1/1');
  const lineAbove = (id: string) => threadIn(page, id).locator('xpath=../preceding-sibling::*[1]');
  await sees(lineAbove('C-1'), 'second');
  await sees(threadIn(page, 'C-1'), 'line changed since');
  await sees(threadIn(page, 'C-1'), 'In T-1/1 it was first');
  await sees(lineAbove('C-2'), 'a 19');

  await button(threadIn(page, 'C-1'), 'Reply').click();
  await page.keyboard.type('Better.');
  expect(await seriousViolations(page)).toEqual([]);
  await button(page, 'Send and resolve').click();
  await sees(threadIn(page, 'C-1'), 'resolved by human');
  expect((await team.coder.receive_messages()).messages.at(-1)).toMatchObject({
    thread: 'C-1',
    body: expect.stringContaining('Better.'),
  });

  for (const [line, reason] of [
    ['added line 1', 'One thing.'],
    ['added line 42', 'Another thing.'],
  ] as const) {
    await comment('a.txt', line, `On ${line}.`);
    await button(page, 'Ask for changes').click();
    await answer(page, { Reason: reason });
  }
  for (const text of ['One thing.', 'Another thing.']) await sees(page.locator('.checks'), text);
  await sees(page, '4 open threads');
  await sees(lineAbove('C-3'), 'old 9');
  expect(await threads()).toEqual([
    'T-1/2 a.txt:20 coder: Far from a hunk.',
    'T-1/1 old.txt:9 human: Keep it.',
    'T-1/2 a.txt:1 human: On added line 1.',
    'T-1/2 a.txt:42 human: On added line 42.',
  ]);

  const unsigned = { 'T-1/2': [{ path: 'a.txt', side: 'new', body: 'From before.' }] };
  await page.evaluate(`localStorage['landgate.drafts'] = ${JSON.stringify(JSON.stringify(unsigned))}`);
  await team.human.task_close({ task: 'T-1', reason: 'Drafts can still be sent.' });
  await open(page, 'inbox');
  await page.reload();
  await button(page, 'They are mine').click();
  await open(page, 'tasks/T-1');
  await button(page, 'Send 1 unsent comment').click();
  await expect.poll(threads, SOON).toContain('T-1/2 a.txt:null human: From before.');

  await team.coder.answer_thread({ thread: 'C-3', body: 'Why not?' });
  await open(page, 'inbox');
  await button(page.locator('.rows li', { hasText: 'Why not?' }), 'Reply').click();
  await answer(page, { Reply: 'It is read.' });
  expect((await threads()).join()).toContain('coder: Why not? human: It is read.');

  // Someone else signs in between the two calls that send a reply and a new comment.
  await open(page, 'tasks/T-1');
  await comment('a.txt', 'added line 1', 'Not in her name.');
  await button(threadIn(page, 'C-2'), 'Reply').click();
  await page.keyboard.type('Slow.');
  const slow = new Promise<Route>((resolve) => void page.route('**/v1/answer_thread', resolve));
  await button(page, 'Send 2 unsent comments').click();
  const reply = await slow;
  await switchTo(page, team, 'ada');
  await reply.fulfill({ json: {} });
  await sees(page.getByRole('alert'), 'human began this, and is no longer signed in');
  expect((await threads()).join()).not.toContain('Not in her name.');
});
