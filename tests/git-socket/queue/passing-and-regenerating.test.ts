import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type ApprovedWork, scratchFolder } from '../../support/team.js';
import { chainOf, jobLines, jobTeam, untilJobs } from './job-team.js';
import { endsOf, enqueue, landedTasks } from './steered-gate.js';

/** T-1 has landed. `stale` is a change that conflicts with it in `index`, which is regenerated. */
async function regeneratingTeam() {
  const ran = join(scratchFolder(), 'ran');
  const merges = [{ paths: ['index'], with: 'regenerate', run: `echo >> '${ran}'; echo again >> index` }];
  const team = await jobTeam({}, { files: { 'api/a': '', 'web/w': '', index: '' }, project: { merges } });
  const from = await team.tip();
  await team.land(await team.approved({ index: 'first\n' }));
  return {
    ...team,
    stale: (path: string) => team.approved({ index: 'second\n', [path]: '' }, { from }),
    regenerations: () => readFileSync(ran, 'utf8').length,
  };
}

type Regenerating = Awaited<ReturnType<typeof regeneratingTeam>>;

/** T-2 needs the slow job `api`, and T-3 the quick job `web`. */
async function expectBothInOrder(team: Regenerating, slow: ApprovedWork, quick: ApprovedWork) {
  team.stopJob('api');
  const landings = await enqueue(team, [slow]);
  await untilJobs(team, ['api landing T-2/1 running']);
  landings.push(...(await enqueue(team, [quick])));
  await untilJobs(team, ['api landing T-2/1 running', 'web landing T-3/1 green']);
  expect(await chainOf(team)).toMatchObject([{ task: 'T-2' }, { task: 'T-3', result: 'green' }]);

  team.letGo('api');

  await endsOf(team, landings);
  expect(await landedTasks(team)).toEqual(['T-1', 'T-2', 'T-3']);
  expect(await jobLines(team)).toEqual(['api landing T-2/1 green', 'web landing T-3/1 green']);
  expect(team.regenerations()).toBe(1);
}

test('a landing with regenerated files passes nobody, so the slow job ahead of it runs once', async () => {
  const team = await regeneratingTeam();
  await expectBothInOrder(team, await team.approved({ 'api/new': '' }), await team.stale('web/new'));
});

test('nobody passes a landing with regenerated files, so its slow job runs once', async () => {
  const team = await regeneratingTeam();
  await expectBothInOrder(team, await team.stale('api/new'), await team.approved({ 'web/new': '' }));
});
