import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type axe from 'axe-core';
import { type Browser, chromium, firefox, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { shipped } from '../../src/protocol/home.js';
import type { OperationName } from '../../src/protocol/operations/operations.js';
import type { Team } from '../support/team.js';

/** The first of these programs that is installed. */
const pathOf = (...programs: string[]) =>
  execSync(programs.map((program) => `command -v ${program}`).join(' || '), { encoding: 'utf8' }).trim();

/** The headless shell is Chromium without its own toolbars and tabs, which cost more to draw than the console does. */
export const useChromium = () =>
  useBrowser(() => chromium.launch({ executablePath: pathOf('chromium-headless-shell', 'chromium') }));

export const useWholeChromium = () => useBrowser(() => chromium.launch({ executablePath: pathOf('chromium') }));

/** The channel drives a stock Firefox, over WebDriver BiDi. With no names to look up, it cannot call its makers. */
export const useFirefox = () =>
  useBrowser(() =>
    firefox.launch({
      channel: 'moz-firefox',
      executablePath: pathOf('firefox'),
      firefoxUserPrefs: { 'network.dns.disabled': true, 'network.proxy.type': 0 },
    }),
  );

/** One browser for the file. Gives the way to open a tab, which fails its test on any error or foreign request. */
function useBrowser(launch: () => Promise<Browser>) {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser.close());

  return async (
    team: Team,
    { signedIn = true, person = 'human', hasTouch = false, timezoneId = 'UTC', origin = team.url } = {},
  ) => {
    const page = await browser.newPage({
      reducedMotion: 'reduce',
      hasTouch,
      timezoneId,
      ignoreHTTPSErrors: origin.startsWith('https:'),
    });
    const problems: string[] = [];
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('request', (request) => {
      if (![origin, 'file:'].some((own) => request.url().startsWith(own))) problems.push(request.url());
    });
    page.on('console', (message) => {
      const text = message.text();
      if (message.type() === 'error' && !text.startsWith('Failed to load resource')) problems.push(text);
    });
    onTestFinished(async ({ task }) => {
      if (task.result?.state === 'fail')
        console.error(page.url(), await page.innerText('body', { timeout: 5000 }).catch(String));
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(signedIn ? (await team.as(person).create_console_link()).url : origin);
    await page.getByRole('heading', { name: signedIn ? 'Inbox' : 'Sign in' }).waitFor();
    return page;
  };
}

/** Goes to a page of the console without loading it again. */
export async function open(page: Page, path: string) {
  await page.goto(`${new URL(page.url()).origin}/#/${path}`);
}

export const sees = (within: Page | Locator, text: string | RegExp) => within.getByText(text).first().waitFor();

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });

export async function signInAs(page: Page, token: string) {
  await page.getByLabel('token').fill(token);
  await page.keyboard.press('Enter');
  await page.locator('.viewer').waitFor();
}

/** Fills the dialog's fields, by their labels, and sends it. */
export async function answer(page: Page, fields: Record<string, string> = {}) {
  const dialog = page.getByRole('dialog');
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label).fill(value);
  await dialog.locator('[type=submit]').click();
  await dialog.waitFor({ state: 'detached' });
}

/** Gives the inputs with which the page has called these operations. They are noted in the page, so none is still on its way. */
export async function watchCalls(page: Page, ...operations: OperationName[]) {
  await page.evaluate(`if (!window.calls) {
    const send = fetch;
    window.calls = [];
    window.fetch = (path, request) => (calls.push([path, request.body]), send(path, request));
  }`);
  return async () =>
    (await page.evaluate<[string, string][]>('calls'))
      .filter(([path]) => operations.some((operation) => path === `v1/${operation}`))
      .map(([, body]) => JSON.parse(body));
}

export async function seriousViolations(page: Page): Promise<string[]> {
  if (!(await page.evaluate('"axe" in window')))
    await page.evaluate(readFileSync(shipped('node_modules/axe-core/axe.min.js'), 'utf8'));
  const found: axe.Result[] = await page.evaluate(
    'axe.run({ preload: false, resultTypes: ["violations"] }).then((results) => results.violations)',
  );
  return found
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 120)} ${node.any[0]?.message ?? ''}`));
}
