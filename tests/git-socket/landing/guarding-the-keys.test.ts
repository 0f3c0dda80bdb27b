import { afterEach, expect, test, vi } from 'vitest';
import { planQueue } from '../../../src/gate/job-planner.js';
import { landFront } from '../../../src/git-socket/landing/under-lock.js';
import type { Team } from '../../support/team.js';
import { job, jobTeam, LINT, untilJobs } from '../queue/job-team.js';
import { approvedFiles, endsOf, enqueueTogether, landedTasks, until } from '../queue/steered-gate.js';

vi.mock('../../../src/gate/job-planner.js', { spy: true });
vi.mock('../../../src/git-socket/landing/under-lock.js', { spy: true });
afterEach(() => void vi.resetAllMocks());

/** Has the planner say, once, that the first links may land. Gives what is on the branch after that. */
async function landedOnALie(team: Team, land: number) {
  vi.mocked(landFront).mockClear();
  vi.mocked(planQueue).mockImplementationOnce((_links, standings) => ({
    standings,
    land,
    reorders: false,
    blame: [],
    test: [],
    dependsOnTime: false,
  }));
  await team.human.task_scope({ task: 'T-1', scope: `Wakes the queue at ${performance.now()}` });
  await until(() => expect(landFront).toHaveResolved());
  return landedTasks(team);
}

test('whatever the planner says, a landing needs a green for each job whose key it changes', async () => {
  const team = await jobTeam({ steps: LINT });
  team.stopJob('api');
  const landings = await enqueueTogether(team, await approvedFiles(team, 'shared/new'));
  await untilJobs(team, ['api landing T-1/1 running', 'lint landing T-1/1 green', 'web landing T-1/1 green']);

  expect(await landedOnALie(team, 1)).toEqual([]);

  team.letGo('api');
  expect(await endsOf(team, landings)).toEqual(['landed']);
});

test("whatever the planner says, a green covers only its own job's batch, and a waiver only its own landing", async () => {
  const team = await jobTeam();
  const works = await approvedFiles(team, 'api/new', '.gitattributes', 'web/new');
  await team.human.approve_task({ candidate: 'T-2/1', waiveGate: 'An outage' });
  await team.human.task_priority({ task: 'T-1', priority: 1 });
  team.stopJob('api');
  await enqueueTogether(team, works);
  await untilJobs(team, ['api landing T-1/1 running', 'web landing T-3/1 green']);

  expect(await landedOnALie(team, 3)).toEqual([]);
});

test('whatever the planner says, a green covers no more landings than a batch holds', async () => {
  const run = 'until [ -e api/2 ]; do sleep 0.1; done';
  const team = await jobTeam({ jobs: [{ ...job('api', 'api'), steps: [{ name: 'test', run }] }] });
  await enqueueTogether(team, await approvedFiles(team, 'api/1', 'api/2'));
  await untilJobs(team, ['api landing T-1/1 running', 'api landing T-2/1 green']);

  expect(await landedOnALie(team, 2)).toEqual([]);
});

test('a job that is added just before the lock is taken must pass too', async () => {
  const team = await jobTeam();
  const [work] = await approvedFiles(team, 'docs/bad');
  vi.mocked(landFront).mockImplementationOnce(async (...given) => {
    team.editBusiness(({ projects }) => projects.app.gate.jobs.push(job('docs', 'docs')));
    await team.human.whoami();
    return landFront(...given);
  });

  await expect(team.land(work)).rejects.toMatchObject({ code: 'gate-failed', fields: { job: 'docs' } });
});
