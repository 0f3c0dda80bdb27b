import { expect, test } from 'vitest';
import { job, jobTeam, untilJobs } from '../git-socket/queue/job-team.js';
import { approvedFiles, endsOf, enqueue, enqueueTogether, MAIN, until } from '../git-socket/queue/steered-gate.js';
import { button, open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

test("the queue shows each landing's jobs, and keeps what left it, with why and its log", async () => {
  const team = await jobTeam();
  const [bad, good] = await approvedFiles(team, 'api/bad', 'web/new');
  const both = await team.approved({ 'web/new': 'web/new', 'api/new': '', 'docs/<b>': '' });
  await endsOf(team, await enqueue(team, [bad]));
  await team.human.try_gate({ candidate: good.candidate, wait: true });
  team.stopJob('api');
  const landings = await enqueue(team, [both]);
  const page = await openConsole(team);

  await open(page, 'tasks/T-3');
  await sees(page, 'Job api is running');
  await sees(page, 'no job or step sees docs/<b>');
  await open(page, 'queue');
  await sees(page.getByRole('list', { name: 'Jobs' }), /api running G-\d/);
  await sees(page.getByRole('list', { name: 'Jobs' }), 'web reused');
  expect(await seriousViolations(page)).toEqual([]);
  team.letGo('api');
  await endsOf(team, landings);

  const left = page.getByRole('list', { name: 'Just left the queue' }).getByRole('listitem');
  await sees(left.first(), 'landed as');
  await sees(left.last(), 'Step test of job api failed on T-1/1.');
  await left.last().getByRole('link', { name: 'Read the log' }).click();
  await sees(page.locator('.log'), 'testing api');
});

test('a red change has no estimate, and times tick while the service says nothing', async () => {
  const run = 'test ! -e api/bad && { test -e api/new && sleep 600 || sleep 1; }';
  const team = await jobTeam({ jobs: [{ ...job('api', 'api'), steps: [{ name: 'test', run }] }, job('web', 'web')] });
  await team.land(await team.approved({ 'api/first': '' }));
  await enqueueTogether(team, await approvedFiles(team, 'api/new', 'api/bad'));
  await untilJobs(team, ['api landing T-1/1 green', 'api landing T-2/1 running', 'api landing T-3/1 red']);
  const page = await openConsole(team);
  await open(page, 'queue');
  await sees(page.locator('.link.running'), 'lands in about');
  await sees(page.locator('.link.red'), 'Not needed: web');
  expect(await page.locator('.link.red').innerText()).not.toContain('lands');

  await page.route('**/v1/**', () => {});
  const elapsed = page.getByText(/^for \d+ s$/);
  const seen = new Set<string>();
  await until(async () => expect(seen.add(await elapsed.innerText()).size).toBeGreaterThan(2));
  await sees(page.locator('.link.running'), 'lands as soon as the gate has passed');
});

test('a pause and a hold show who and why, and the top of a held stack stays in view', async () => {
  const team = await jobTeam();
  const base = await team.approved({ 'api/base': '' });
  const top = await team.approved({ 'api/top': '' }, { from: base.commit });
  await team.human.pause_branch({ ...MAIN, reason: 'The release is being cut' });
  await enqueue(team, [base, top]);
  await team.human.task_hold({ task: base.task, reason: 'Legal must read it' });
  const page = await openConsole(team);
  await open(page, 'queue');

  await sees(page, 'human paused main');
  await sees(page, 'The release is being cut');
  const held = page.getByRole('list', { name: 'On hold' });
  await sees(held, 'is on hold, by human');
  await sees(held, 'Legal must read it');
  await sees(held, 'T-2 Change api/top is built on it');
  expect(await seriousViolations(page)).toEqual([]);

  await button(held, 'Release').click();
  await held.waitFor({ state: 'hidden' });
});
