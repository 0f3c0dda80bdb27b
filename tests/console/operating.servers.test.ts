import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startLaunchingTeam } from '../agents/launching-team.js';
import { startMirrored } from '../forge/upstream.js';
import { startTeam } from '../support/team.js';
import { answer, button, open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

test('a person launches an agent, reads its log as text, ends it, and switches launching off', async () => {
  const team = await startLaunchingTeam();
  const page = await openConsole(team);
  await open(page, 'team/runs');
  await sees(page, 'launch.instances');

  team.program({ coder: { command: 'echo "<u>at work</u>"; sleep 600' } }, { sandbox: 'none' });
  await team.human.whoami();
  await button(page, 'Launch').click();
  await sees(page.locator('.log'), '<u>at work</u>');
  expect(await seriousViolations(page)).toEqual([]);

  await open(page, 'team/runs');
  await button(page, 'End').click();
  await answer(page, { Reason: 'Enough.' });
  await sees(page.getByRole('row', { name: 'R-1' }), 'ended');
  expect(await team.human.show_run({ run: 'R-1' })).toMatchObject({ reason: expect.stringContaining('Enough.') });

  await button(page, 'Switch all off').click();
  await sees(page, 'launching is off');
  expect(await button(page, 'Launch').count()).toBe(0);
  expect(await seriousViolations(page)).toEqual([]);
});

test("a mirror's outage and divergence are shown, and mended from the console", async () => {
  const { team, upstream, pushUpstream, sync } = await startMirrored();
  const page = await openConsole(team);
  await open(page, 'queue');
  await sees(page, 'The mirror is current');

  await pushUpstream({ 'theirs.txt': 'made upstream\n' });
  renameSync(upstream.folder, `${upstream.folder}.away`);
  await button(page, 'Sync now').click();
  await sees(page.getByRole('alert'), 'The mirror still fails');
  await sees(page, 'The mirror fails');
  expect(await seriousViolations(page)).toEqual([]);

  renameSync(`${upstream.folder}.away`, upstream.folder);
  await sync();
  await sees(page, "Upstream's main has 1 commit that never landed");
  await open(page, 'inbox');
  await button(page, 'Submit for review').click();
  await sees(page.locator('.code'), 'made upstream');
});

test('a red tip leads to its log, and a refused landing can be retried or waived', async () => {
  const team = await startTeam({ gate: 'echo "out of" order; false' });
  const work = await team.approved({ 'a.txt': 'a\n' });
  await expect(team.land(work)).rejects.toMatchObject({ code: 'gate-failed' });
  const page = await openConsole(team);

  await open(page, 'tasks/T-1');
  await button(page, 'Retry').click();
  await button(page, 'Retry').waitFor({ state: 'detached' });
  await expect(team.land(work)).rejects.toMatchObject({ code: 'gate-failed' });
  await team.human.try_gate({ project: 'app', wait: true });

  await open(page, 'inbox');
  await page.getByRole('link', { name: 'Read the log' }).click();
  await sees(page.locator('.log'), 'out of order');

  await open(page, 'tasks/T-1');
  await button(page, 'Waive the gate…').click();
  await answer(page, { Reason: 'The test rig is down.' });
  expect(await team.land(work)).toMatchObject({ state: 'landed' });
});

test('accepting drift takes only the commit that was shown', async () => {
  const team = await startTeam();
  const [first, second] = [await team.submit({ a: '' }), await team.submit({ b: '' })];
  const moveByHand = (commit: string) =>
    team.bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', 'refs/heads/main', commit);
  await moveByHand(first.commit);
  const page = await openConsole(team);
  await button(page, 'Reconcile').click();
  const dialog = page.getByRole('dialog');
  await sees(dialog, first.commit.slice(0, 7));
  await dialog.getByLabel('What should happen').selectOption('accept');
  await dialog.getByLabel('Reason').fill('A hotfix.');

  await moveByHand(second.commit);
  await button(dialog, 'Reconcile').click();
  await sees(dialog, `main is now at ${second.commit}`);

  await moveByHand(first.commit);
  await answer(page);
  expect((await team.human.list_projects()).projects[0]?.branches).toMatchObject([
    { tip: first.commit, drifted: false },
  ]);
});
