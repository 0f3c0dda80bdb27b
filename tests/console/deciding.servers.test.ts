import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { newUser } from '../support/cli.js';
import { eventAbout } from '../support/events.js';
import { scratchFolder, startTeam, type Team, YES_OR_NO } from '../support/team.js';
import { answer, button, open, sees, useChromium } from './browser.js';

const openConsole = useChromium();
const forPeople = { peoplePaths: ['**'] };

async function awaitingPerson(team: Team, ...submission: Parameters<Team['submit']>) {
  const work = await team.submit(...submission);
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  return { ...work, decision: (await team.raise(work)).id };
}

test('alone with agents, a person follows landgate console to a task, and one click lands it', async () => {
  const team = await startTeam({ solo: true, gate: 'true' });
  await team.submit({ 'a.txt': 'from an agent\n' });
  const user = newUser();
  onTestFinished(() => user.remove());
  const page = await openConsole(team, { signedIn: false });

  const env = { LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human'), XDG_CONFIG_HOME: user.root };
  const link = await user.shell.with({ ...env, BROWSER: 'true' }).landgate('console', 't-1');
  await page.goto(pathToFileURL(join(user.root, 'landgate', 'open-console.html')).href, { waitUntil: 'commit' });
  await sees(page.locator('.code'), 'from an agent');
  await button(page, 'Approve T-1/1').click();

  await sees(page.getByRole('region', { name: 'Your answer' }), 'Landed on main');
  expect(await team.fileAt('a.txt')).toBe('from an agent');

  await button(page, 'Sign out').click();
  await sees(page, 'Sign in to Landgate');
  await page.goto(link);
  await sees(page, 'That link has been used');
});

test('a page says why a task has stopped and what it cannot show, and a full mailbox hides no message', async () => {
  const team = await startTeam({ solo: true, gate: { steps: [{ name: 'lint', run: 'test ! -e a.js' }], early: true } });
  team.editBusiness(({ projects }) => Object.assign(projects.app, { reviews: [{ from: ['reviewer'] }] }));
  const work = await team.submit({ 'a.js': '\0steal()\n', 'ad\u200bmin.txt': 'x\n'.repeat(2_200_000) });
  await eventAbout(team, work.task, 'gate.ended');
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  const record = new Database(team.home.database);
  record.exec(`WITH RECURSIVE old(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM old WHERE n < 1000)
    INSERT INTO messages (sender, recipient, class, body, about, at)
    SELECT 'landgate', 'human', 'REQUEST', 'Decide', '{"task":"T-1"}', '2026-01-01T00:00:00.000Z' FROM old`);
  record.close();
  await team.cto.send_message({ to: 'human', class: 'BLOCK', body: `${'Long. '.repeat(100)}Which region?` });
  await team.human.task_create({ project: 'app', title: 'Idle', assignee: 'tester' });

  const page = await openConsole(team);
  await sees(page, 'tester has no token');
  await sees(page, 'Which region?');
  await button(page, 'Reply').waitFor();

  await open(page, 'tasks/T-1');
  await sees(page.getByRole('region', { name: 'Your answer' }), 'The gate failed at lint. It waits on coder.');
  await sees(page.locator('.file', { hasText: 'too large' }), 'ad\\u{200b}min.txt');
  await button(page, 'Show as text').click();
  await sees(page.locator('.code'), 'steal()');
});

test('a stale page cannot approve a newer round', async () => {
  const team = await startTeam({ project: forPeople });
  const first = await awaitingPerson(team, { 'a.txt': 'harmless\n' });
  const page = await openConsole(team);
  await open(page, 'tasks/T-1');
  await sees(page, 'harmless');
  await sees(page, 'merge-gate asks');
  let reconnect = () => {};
  const reconnected = new Promise<void>((resolve) => {
    reconnect = resolve;
  });
  await page.route('**/v1/show_*', (route) => reconnected.then(() => route.continue()));

  const second = await awaitingPerson(team, { 'a.txt': 'unread\n' }, { branch: first.branch });
  await button(page, 'Approve T-1/1').click();

  await sees(page.getByRole('alert'), 'candidate-changed');
  expect(await team.human.show_decision({ decision: second.decision })).toMatchObject({ state: 'open' });
  expect((await team.human.show_task({ task: 'T-1' })).verdicts).toMatchObject([{ instance: 'reviewer' }]);

  reconnect();
  await sees(page, 'T-1 has a newer round');
  expect(await page.locator('.code').allTextContents()).toEqual(['harmless']);
  expect(await page.getByRole('button', { name: 'Approve' }).count()).toBe(0);
  await button(page, 'Dismiss').click();
  await page.getByRole('link', { name: 'Read T-1/2' }).click();
  await button(page, 'Approve T-1/2').waitFor();
  await page.getByLabel('Show').selectOption('T-1/1');
  await sees(page, 'harmless');
  expect(await page.locator('.code').allTextContents()).toEqual(['harmless', 'unread']);
});

test('a person comments on a line and asks for changes, refuses a decision, and answers a message', async () => {
  const team = await startTeam({ project: forPeople, files: { 'a.txt': 'one\ntwo\n' } });
  await awaitingPerson(team, { 'a.txt': 'one\n2\n' });
  const deploy = await team.coder.raise_decision({
    ...YES_OR_NO,
    action: 'deploy',
    target: 'app',
    options: [
      { key: 'yes', label: 'Leave everything as it is' },
      { key: 'no', label: 'Deploy' },
    ],
    approvalChoice: 'no',
  });
  const asked = await team.cto.send_message({ to: 'human', class: 'BLOCK', body: 'Which region?' });
  const page = await openConsole(team);

  await open(page, 'decisions/D-1');
  await button(page, 'Side by side').click();
  await button(page, 'Comment on added line 2').click();
  await page.getByLabel('Your comment on line 2').pressSequentially('crass');
  await page.reload();
  await sees(page, '1 unsent comment');
  await page.keyboard.press('c');
  await answer(page, { Reason: 'Use words.' });
  expect((await team.coder.show_task({ task: 'T-1' })).verdicts).toContainEqual(
    expect.objectContaining({
      instance: 'human',
      verdict: 'changes',
      reason: 'Use words.',
      comments: [{ path: 'a.txt', line: 2, side: 'new', body: 'crass' }],
    }),
  );

  await page.keyboard.press('n');
  await sees(page, 'only a person may allow this');
  expect(await page.locator('.options .authorizes').innerText()).toContain('Deploy');
  await button(page, 'Refuse').click();
  await answer(page);
  expect(await team.coder.show_decision({ decision: deploy.id })).toMatchObject({ state: 'refused', choice: 'yes' });

  await page.keyboard.press('1');
  await button(page, 'Reply').click();
  await answer(page, { Reply: 'The nearest.' });
  expect((await team.cto.receive_messages()).messages).toMatchObject([{ replyTo: asked.id, body: 'The nearest.' }]);
});

test('the queue is live: a running log, priority, hold, pause, a restart, and drift', async () => {
  const signal = join(scratchFolder(), 'go-on');
  const team = await startTeam({
    gate: `until test -e ${signal}; do sleep 0.1; done; echo "went" on; until test -e ${signal}-again; do sleep 0.1; done`,
  });
  for (const title of ['First', 'Second', 'Third'])
    await team.land(await team.approved({ [title]: '' }, { title }), false);
  const page = await openConsole(team);
  const link = (title: string) => page.locator('.link', { hasText: title });
  const chainIs = (...titles: string[]) =>
    expect.poll(() => page.locator('.link .title').allTextContents(), { timeout: 60_000 }).toEqual(titles);

  await page.keyboard.press('3');
  await chainIs('First', 'Second', 'Third');
  await sees(page.locator('.log'), 'step test');
  writeFileSync(signal, '');
  await sees(page.locator('.log'), 'went on');

  await button(link('Third'), 'Priority').click();
  await answer(page, { Higher: '5' });
  await chainIs('Third', 'First', 'Second');
  await button(link('First'), 'Hold').click();
  await answer(page, { Reason: 'Later.' });
  await chainIs('Third', 'Second');
  await button(page, 'Pause').click();
  await answer(page);
  await button(page, 'Resume').waitFor();

  await team.stop();
  await sees(page, 'Reconnecting');
  writeFileSync(`${signal}-again`, '');
  await team.restart();
  await button(page, 'Resume').click();
  await sees(page, 'Nothing is queued');
  expect(await team.bare.git('ls-tree', '--name-only', 'main')).toBe('README.md\nSecond\nThird');

  const tip = await team.tip();
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', 'refs/heads/main', `${tip}^`);
  await page.keyboard.press('1');
  await button(page.locator('.rows li').first(), 'Reconcile').click();
  await answer(page, { Reason: 'Moved by mistake.' });
  expect(await team.tip()).toBe(tip);
});
