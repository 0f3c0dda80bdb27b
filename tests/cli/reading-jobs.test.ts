import { expect, onTestFinished, test } from 'vitest';
import { jobTeam, LINT, untilJobs } from '../git-socket/queue/job-team.js';
import { approvedFiles, endsOf, enqueue } from '../git-socket/queue/steered-gate.js';
import { newUser } from '../support/cli.js';
import type { Team } from '../support/team.js';

async function shellOf(team: Team) {
  const user = newUser();
  onTestFinished(() => user.remove());
  return user.shell.with({ LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human') });
}

test('the commands say which jobs a change needs and why, how they stand, and what left the queue', async () => {
  const team = await jobTeam({ steps: [{ ...LINT[0], paths: ['web'] }] });
  const shell = await shellOf(team);
  const work = await team.approved({ 'api/new': '', 'api/notes.md': '', 'docs/a': '' });
  const [bad, held] = await approvedFiles(team, 'api/bad', 'web/new');
  await endsOf(team, await enqueue(team, [bad]));
  await team.human.task_hold({ task: held.task, reason: 'Not before Monday' });
  team.stopJob('api');
  await enqueue(team, [work]);
  await untilJobs(team, ['api landing T-2/1 red', 'api tip - green', 'api landing T-1/1 running']);

  const [explained, queue, task] = await Promise.all([
    shell.landgate('gate', 'explain', 'T-1'),
    shell.landgate('queue'),
    shell.landgate('task', 'show', 'T-1'),
  ]);

  expect(explained).toMatch(/job api +needed +G-3 running .* it changes api\/new, in api\n/);
  expect(explained).toMatch(/job web +not needed +it changes nothing in web, shared\n/);
  expect(explained).toMatch(/step lint +not needed/);
  expect(explained).toMatch(/Untested: api\/notes.md, docs\/a$/);
  expect(task).toMatch(/untested +api\/notes.md, docs\/a/);
  expect(queue).toMatch(/L-2 .* running .*\n +api running \(G-3\); not needed: web\n/);
  expect(queue).toMatch(/T-3 .* by human: Not before Monday/);
  expect(queue).toMatch(/L-1 +T-2\/1 +gate-failed .*\n.*Step test of job api failed.*\n.*landgate gate log G-1/);
});

test('a try waits for every job, and fails if any does', async () => {
  const team = await jobTeam({ slots: 1 }, { files: { 'api/a': '', 'web/bad': '' } });

  const { status, stdout } = await (await shellOf(team)).run('gate', 'try', 'app');

  expect(stdout).toMatch(/G-1 green in job api: the tip[^]*G-2 red at step test of job web: the tip/);
  expect(status).toBe(1);
});
