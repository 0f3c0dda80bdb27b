import { execSync } from 'node:child_process';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { percentile, timed } from '../benchmarks/measure.js';
import { buildRepository, writeFiles } from '../demo/sample-repository.js';
import { type LocalService, startLocalService } from '../local-service.js';

const SIZES = [20, 2000];
const LINES = 40;
const ROUNDS = 5;
const SCROLL_FRAMES = 120;

/** Page code is passed as text, since the scripts are compiled without the DOM. */
const WATCH_TASKS = `window.longest = 0;
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) longest = Math.max(longest, duration);
  }).observe({ type: 'longtask' });`;

const SCROLL = `(async () => {
  const frames = [];
  for (let last = await new Promise(requestAnimationFrame); frames.length < ${SCROLL_FRAMES}; ) {
    scrollBy(0, 100);
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
})()`;

const until = (condition: string): string =>
  `(async () => { while (!(${condition})) await new Promise(requestAnimationFrame); })()`;

function module(file: number): [string, string] {
  const lines = Array.from({ length: LINES }, (_, line) => `export const part${file}_${line} = make('${line}');\n`);
  return [`src/${String(file).padStart(4, '0')}.js`, lines.join('')];
}

/** Submits a change that adds that many files, to a project of its own, and gives its task. */
async function submit({ folder, env, person }: LocalService, files: number): Promise<string> {
  const project = `files-${files}`;
  const from = await buildRepository(join(folder, project), { 'README.md': 'app\n' });
  writeFiles(from, Object.fromEntries(Array.from({ length: files }, (_, file) => module(file))));
  execSync('git switch -qc large && git add . && git commit -qm Generate && git switch -q main', { cwd: from, env });
  await person.call('add_project', { name: project, from, gate: { steps: [] } });
  return (await person.call('request_review', { project, branch: 'large' })).task;
}

async function visit(
  browser: Browser,
  service: LocalService,
  task: string,
  files: number,
): Promise<Record<string, number>> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto((await service.person.call('create_console_link', {})).url);
  await page.getByRole('heading', { name: 'Inbox' }).waitFor();
  await page.evaluate(WATCH_TASKS);
  const open = await timed(async () => {
    await page.goto(`${service.url}/#/tasks/${task}`);
    await page.evaluate(until('document.querySelector(".hljs-keyword")'));
  });
  const frames: number[] = await page.evaluate(SCROLL);
  const jump = await timed(async () => {
    await page.evaluate('scrollTo(0, document.body.scrollHeight)');
    await page.evaluate(until(`document.querySelector('.files').textContent.includes('part${files - 1}_0')`));
  });
  const longest: number = await page.evaluate('longest');
  const elements: number = await page.evaluate('document.querySelectorAll("*").length');
  await page.close();
  return {
    'Open, to highlighted lines (ms)': open,
    'Median frame while scrolling (ms)': percentile(frames, 0.5),
    'Slowest frame while scrolling (ms)': Math.max(...frames),
    'Jump to the last file (ms)': jump,
    'Longest task of the page (ms)': longest,
    'Elements on the page': elements,
  };
}

const service = await startLocalService('console-bench');
try {
  const sizes = [];
  for (const files of SIZES)
    sizes.push({ files, task: await submit(service, files), visits: [] as Record<string, number>[] });
  const browser = await chromium.launch({
    executablePath: execSync('command -v chromium', { encoding: 'utf8' }).trim(),
  });
  for (let round = 0; round < ROUNDS; round++)
    for (const { task, files, visits } of sizes) visits.push(await visit(browser, service, task, files));
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, load average ${loadavg()[0]?.toFixed(1)}, Chromium ${browser.version()}`,
  );
  await browser.close();

  console.log(`\n| Median of ${ROUNDS} visits | ${SIZES.join(' files | ')} files | Ratio |\n| --- | --- | --- | --- |`);
  for (const what of Object.keys(sizes[0]?.visits[0] ?? {})) {
    const [small = 0, large = 0] = sizes.map(({ visits }) =>
      percentile(
        visits.map((figures) => figures[what] ?? 0),
        0.5,
      ),
    );
    console.log(
      `| ${what} | ${small.toFixed(0)} | ${large.toFixed(0)} | ${small ? (large / small).toFixed(1) : '–'} |`,
    );
  }
} finally {
  await service.stop();
}
