import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTeam } from '../support/team.js';
import { open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

test('every page works while one project is out of service, and an open page recovers with the project', async () => {
  const team = await startTeam({ project: { peoplePaths: ['**'] } });
  await team.human.add_project({ name: 'site', from: team.source.folder, gate: { steps: [], sandbox: 'none' } });
  const work = await team.submit({ 'a.txt': 'from an agent\n' }, { title: 'Add a file' });
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  await team.raise(work);
  const head = join(team.bare.folder, 'HEAD');
  const intact = readFileSync(head);
  await team.stop();
  writeFileSync(head, '');
  await team.restart();
  const page = await openConsole(team);

  const pages: Record<string, string[]> = {
    inbox: ['app is out of service', 'landgate doctor', 'Add a file'],
    tasks: ['Add a file'],
    'decisions/D-1': ['merge-gate asks', 'app is out of service'],
    queue: ['app is out of service', 'Tags of site'],
    activity: ['Activity'],
    'activity/trail?kind=project': ['suspended service for app'],
    'team/instances': ['technical arbiter'],
    'tasks/T-1': ['reviewer approved T-1/1', 'app is out of service'],
  };
  for (const [path, texts] of Object.entries(pages)) {
    await open(page, path);
    for (const text of texts) await sees(page.locator('main'), text);
    if (path === 'queue') expect(await seriousViolations(page)).toEqual([]);
  }
  await page.getByText('Commits of T-1/1').click();
  await sees(page.locator('details'), 'app is out of service');

  writeFileSync(head, intact);
  await sees(page.locator('.code'), 'from an agent');
  await sees(page.locator('.checks.quoted'), 'Change a.txt');
  await open(page, 'activity/trail?kind=project');
  await sees(page, 'resumed service for app');
});
