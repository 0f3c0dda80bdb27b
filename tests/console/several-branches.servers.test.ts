import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';
import { answer, button, open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

test('a person reverts, backports and merges with buttons, pauses a pattern, and lets one task through', async () => {
  const branches = { 'release/*': { strategy: 'squash' } };
  const team = await startTeam({ files: { f: '0\n' }, project: { protect: ['main', 'release/*'], branches } });
  const into = 'release/1';
  await team.human.create_branch({ project: 'app', branch: into, commit: 'main' });
  await team.land(await team.approved({ a: 'a' }));
  await team.land(await team.approved({ f: 'main\n' }));
  await team.land(await team.approved({ f: 'release\n' }, { into }));
  const page = await openConsole(team);
  const choose = async (branch: string) => {
    await page.getByRole('dialog').getByRole('combobox').selectOption(branch);
    await answer(page);
  };

  await open(page, 'tasks/T-1');
  await button(page, 'Revert…').click();
  await answer(page, { Reason: '<b>Too soon' });
  await page.getByRole('heading', { name: 'Revert "Change a"' }).waitFor();
  await page.getByText('revert of').getByRole('link', { name: 'T-1' }).click();
  await sees(page, 'revert: T-4 (open)');
  await button(page, 'Backport…').click();
  await choose(into);
  await sees(page, 'backport of T-1');

  await open(page, 'queue');
  const release = page.locator('section.card', { has: page.getByRole('heading', { name: into }) });
  await button(release, 'Merge into…').click();
  await choose('main');
  await sees(page, 'The merge conflicts with main in');
  await sees(page, 'landgate start T-6');

  await open(page, 'queue');
  await button(release, 'What holds here…').click();
  await sees(page.getByRole('dialog'), 'set for release/*');
  expect(await seriousViolations(page)).toEqual([]);
  await button(page, 'Close').click();
  await button(release, 'Pause').click();
  await answer(page, { Reason: '<i>Audit', 'or a pattern': 'release/*' });
  await sees(release, '<i>Audit');
  const fix = await team.approved({ fix: 'fix' }, { into });
  await team.land(fix, false);
  await button(release, `Let ${fix.task} through…`).waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await button(release, `Let ${fix.task} through…`).click();
  await answer(page, { Reason: 'Outage' });
  await expect
    .poll(async () => (await team.human.show_task({ task: fix.task })).state, { timeout: 60_000 })
    .toBe('landed');
  await button(release, 'Resume release/*').click();
  await button(release, 'Pause').waitFor();
});
