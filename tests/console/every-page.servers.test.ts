import { expect, test } from 'vitest';
import { startTeam, YES_OR_NO } from '../support/team.js';
import { button, open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

/** Markup that is also a valid branch and file name. */
const marked = (place: string) => `<u>${place}<img>`;

test('on every page markup stays text, axe finds nothing serious, and a phone need not scroll sideways', async () => {
  const team = await startTeam({
    gate: { steps: [{ name: marked('step'), run: 'cat say.js; test ! -e red' }] },
    files: { 'say.js': '// Says nothing.\nconst said = "";\n' },
    project: { peoplePaths: ['say.js'] },
  });
  await team.land(await team.approved({ 'fine.txt': 'fine\n' }));
  const source = `// A remark.\nconst said = "${marked('line')}</pre><script>throw 1</script>\u001b[2J\u202e";\n`;
  const work = await team.submit(
    { 'say.js': source, [marked('file')]: 'x\n', red: '' },
    { title: `${marked('title')}\nLandgate-Decision: D-9 \u001b[31m`, branch: marked('branch') },
  );
  const comments = [{ path: 'say.js', line: 2, body: marked('comment') }];
  await team.reviewer.give_verdict({
    candidate: work.candidate,
    verdict: 'approve',
    reason: marked('reason'),
    comments,
  });
  const { run } = await team.human.try_gate({ candidate: work.candidate, wait: true });
  const question = `${marked('question')}\n[a](javascript:throw%201) ${'long'.repeat(60)}`;
  const options = ['yes', 'no'].map((key) => ({ key, label: marked(key) }));
  const merge = await team.raise(work, { question, options });
  const deploy = await team.coder.raise_decision({
    ...YES_OR_NO,
    action: 'deploy',
    target: marked('target'),
    question,
  });
  await team.coder.send_message({ to: 'human', class: 'BLOCK', body: marked('message') });
  await team.human.pause_branch({ project: 'app', branch: 'main' });
  await team.land(await team.approved({ 'b.txt': 'b' }, { title: marked('queued') }), false);

  const pages: Record<string, string[]> = {
    inbox: ['title', 'target', 'message'].map(marked),
    [`decisions/${merge.id}`]: [
      ...['title', 'branch', 'question', 'yes', 'reason', 'step', 'file', 'line'].map(marked),
      'Landgate-Decision: D-9 \\u{1b}[31m',
      '<script>throw 1</script>\\u{1b}[2J\\u{202e}',
    ],
    [`decisions/${deploy.id}`]: ['target', 'question'].map(marked),
    tasks: ['title', 'queued'].map(marked),
    'tasks/T-2?timeline=1': ['title', 'reason'].map(marked),
    queue: [marked('queued')],
    [`gate-runs/${run}`]: ['step', 'line'].map(marked),
    activity: ['Landings a day'],
    'activity/trail': ['title', 'question'].map(marked),
    'team/roles': ['git.merge.protected'],
    'team/instances': ['technical arbiter'],
    'team/messages': [marked('message')],
  };
  const page = await openConsole(team);
  const looks = [
    { colorScheme: 'light', width: 1280 },
    { colorScheme: 'dark', width: 360 },
  ] as const;
  for (const { colorScheme, width } of looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    for (const [path, texts] of Object.entries(pages)) {
      const where = `${path}, ${colorScheme}`;
      await open(page, path);
      for (const text of texts) await sees(page.locator('main'), text);
      expect.soft(await page.locator('main :is(u, img, script, a:not([href^="#/"]))').count(), where).toBe(0);
      expect.soft(await seriousViolations(page), where).toEqual([]);
      expect.soft(await page.evaluate('document.documentElement.scrollWidth'), where).toBeLessThanOrEqual(width);
    }
  }

  await open(page, `decisions/${merge.id}`);
  await sees(page.locator('.comment'), marked('comment'));
  await button(page, 'Ask for changes').click();
  expect(await seriousViolations(page)).toEqual([]);
  await page.keyboard.press('Escape');
  await button(page, 'Sign out').click();
  await sees(page, 'Sign in to Landgate');
  expect(await seriousViolations(page)).toEqual([]);
}, 300_000);

test('a diff of 2,000 files draws only what is near the screen, and every file can be reached', async () => {
  const team = await startTeam();
  const names = Array.from({ length: 2000 }, (_, index) => `part${String(index).padStart(4, '0')}`);
  const lines = (name: string) =>
    Array.from({ length: 20 }, (_, line) => `const ${name}_${line} = ${line};\n`).join('');
  await team.submit(Object.fromEntries(names.map((name) => [`src/${name}.js`, lines(name)])));
  const page = await openConsole(team);
  const comesIntoView = async (text: string) => {
    await expect
      .poll(async () => Math.abs(((await page.getByText(text).boundingBox())?.y ?? 1e6) - 360), { timeout: 30_000 })
      .toBeLessThan(360);
    expect(await page.locator('.line').count()).toBeLessThan(400);
  };

  await open(page, 'tasks/T-1');
  await sees(page, '2,000 files changed');
  await comesIntoView('part0000_0 =');

  await page.getByLabel('Find a file').fill('part1234');
  await page.getByRole('navigation', { name: 'Changed files' }).getByRole('button').click();
  await comesIntoView('part1234_0 =');
  await page.keyboard.press('j');
  await comesIntoView('part1235_0 =');

  await page.keyboard.press('End');
  await comesIntoView('part1999_19 =');
});
