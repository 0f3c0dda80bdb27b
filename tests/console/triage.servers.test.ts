import { expect, test } from 'vitest';
import { eventAbout } from '../support/events.js';
import { startTeam } from '../support/team.js';
import { answer, button, open, sees, useChromium } from './browser.js';

const openConsole = useChromium();

test('the inbox gives the facts of each change, drops what was sent back, and tells of what failed', async () => {
  const gate = { steps: [{ name: 'lint', run: 'test ! -e bad' }] };
  const team = await startTeam({ gate, project: { peoplePaths: ['**'] } });
  const base = await team.submit({ a: '1\n2\n', 'README.md': null }, { title: 'The base' });
  const top = await team.submit({ b: '<<<<<<< a\n=======\n>>>>>>> b\n' }, { title: 'The top', from: base.commit });
  const bad = await team.submit({ bad: 'x\n' }, { title: 'Break it' });
  for (const work of [base, top, bad]) {
    await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
    await team.raise(work);
  }
  await team.human.try_gate({ candidate: base.candidate, wait: true });
  const page = await openConsole(team);
  const row = (title: string) => page.locator('.rows > li', { hasText: title });
  for (const fact of ['by coder', '2 files, +2 −1', 'gate green']) await sees(row('The base'), fact);
  for (const fact of ['conflict markers', 'stacked on T-1/1', 'no gate run yet']) await sees(row('The top'), fact);

  await team.human.task_hold({ task: top.task, reason: 'After the release.' });
  await sees(row('The top'), 'on hold');
  expect(await row('The top').count()).toBe(1);

  await row('The base').getByRole('link').click();
  await button(page, 'Approve T-1/1').waitFor();
  await page.keyboard.press('c');
  await answer(page, { Reason: 'Keep the README.' });
  await sees(page.locator('.top-bar .count'), '2');
  await open(page, 'decisions/D-3');
  await button(page, 'Approve T-3/1').click();
  await sees(page.locator('.top-bar .count'), '1');
  await page.keyboard.press('n');
  await page.getByRole('heading', { name: 'The top' }).waitFor();
  await page.keyboard.press('n');
  await page.getByRole('heading', { name: 'Inbox' }).waitFor();
  expect(await page.locator('.group h2').allTextContents()).toEqual(['Tasks']);

  await team.land({ task: bad.task, decision: 'D-3' }, false);
  await sees(row('You approved T-3/1'), 'lint');
  await row('You approved T-3/1').getByRole('link', { name: 'G-2' }).first().click();
  await sees(page.locator('.log'), 'step lint');
});

test('Reconcile shows where a branch is now, and accepts only the commit that it showed', async () => {
  const team = await startTeam();
  const moveByHand = async (message: string) => {
    const commit = await team.bare.git('commit-tree', 'main^{tree}', '-p', 'main', '-m', message);
    await team.bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', 'refs/heads/main', commit);
    return commit;
  };
  await moveByHand('First');
  await eventAbout(team, 'app:main', 'branch.drifted');
  const page = await openConsole(team);
  const dialog = page.getByRole('dialog');
  const chooseToAccept = async (commit: string) => {
    await button(page, 'Reconcile').click();
    await sees(dialog, commit.slice(0, 7));
    await dialog.getByLabel('What should happen').selectOption('accept');
    await dialog.getByLabel('Reason').fill('Mended by hand.');
  };

  await chooseToAccept(await moveByHand('Second'));
  const third = await moveByHand('Third');
  await button(dialog, 'Reconcile').click();
  await sees(dialog, `main is now at ${third}`);
  await button(dialog, 'Cancel').click();
  await chooseToAccept(third);
  await answer(page);

  await sees(page, 'Nothing waits on you');
  expect(await team.human.show_branch({ project: 'app', branch: 'main' })).toMatchObject({ tip: third });
});
