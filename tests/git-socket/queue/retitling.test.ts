import { afterEach, expect, test, vi } from 'vitest';
import { landFront } from '../../../src/git-socket/landing/under-lock.js';
import { startTeam, type Team } from '../../support/team.js';
import { approvedFiles, endsOf, enqueueTogether, runLines, steeredTeam, untilRuns } from './steered-gate.js';

vi.mock('../../../src/git-socket/landing/under-lock.js', { spy: true });
afterEach(() => void vi.mocked(landFront).mockReset());

const subjectsOf = async ({ bare }: Team) => (await bare.git('log', '--first-parent', '--format=%s')).split('\n');

test('a task that is retitled during the run of its batch lands under the new title, on that run', async () => {
  const team = await steeredTeam({ batch: 2 }, { project: { strategy: 'squash' } });
  const landings = await enqueueTogether(team, await approvedFiles(team, 'a', 'b'));
  await team.slotOf('G-1');

  await team.human.task_scope({ task: 'T-1', title: 'Add the first letter' });
  team.letGo();

  await endsOf(team, landings);
  expect(await subjectsOf(team)).toEqual(['Change b (T-2)', 'Add the first letter (T-1)', 'Start']);
  expect(await runLines(team)).toEqual(['landing T-2/1 green']);
});

test('without reuse, the commit with the new title has a run of its own', async () => {
  const team = await steeredTeam({ reuse: false }, { project: { strategy: 'merge' } });
  const landings = await enqueueTogether(team, await approvedFiles(team, 'a'));
  await team.slotOf('G-1');

  await team.human.task_scope({ task: 'T-1', title: 'Add the first letter' });
  await untilRuns(team, ['landing T-1/1 cancelled', 'landing T-1/1 running']);
  team.letGo();

  await endsOf(team, landings);
  expect(await subjectsOf(team)).toEqual(['Merge T-1: Add the first letter', 'Start']);
  expect(await team.human.show_gate_run({ run: 'G-2' })).toMatchObject({ commit: await team.tip() });
});

test('a retitle just before the lock is taken counts, and one after it is refused', async () => {
  const real = await vi.importActual<typeof import('../../../src/git-socket/landing/under-lock.js')>(
    '../../../src/git-socket/landing/under-lock.js',
  );
  const team = await startTeam({ project: { strategy: 'squash' } });
  const [work] = await approvedFiles(team, 'a');
  let late: Promise<unknown> | undefined;
  vi.mocked(landFront)
    .mockImplementationOnce(async (...given) => {
      await team.human.task_scope({ task: 'T-1', title: 'In time' });
      return real.landFront(...given);
    })
    .mockImplementationOnce((repository, ...rest) => {
      const [move, lock] = [repository.moveBranch.bind(repository), repository.withLock.bind(repository)];
      vi.spyOn(repository, 'moveBranch').mockImplementationOnce(async (...given) => {
        late = team.human.task_scope({ task: 'T-1', title: 'Too late' }).catch((error: unknown) => error);
        const waitsForTheLock = new Promise<void>((resolve) => {
          vi.spyOn(repository, 'withLock').mockImplementationOnce((work) => {
            resolve();
            return lock(work);
          });
        });
        await Promise.race([late, waitsForTheLock]);
        return move(...given);
      });
      return real.landFront(repository, ...rest);
    });

  await team.land(work);

  expect(await subjectsOf(team)).toEqual(['In time (T-1)', 'Start']);
  expect(await late).toMatchObject({ code: 'task-closed' });
});
