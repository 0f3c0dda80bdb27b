import { expect, test, vi } from 'vitest';
import { checkLand } from '../../../src/broker/landing/check-land.js';
import { buildLandingCommit } from '../../../src/git-socket/landing/landing-commit.js';
import { untilRecorded } from '../../support/events.js';
import { type Files, startTeam, type Team } from '../../support/team.js';
import { approvedFiles, endsOf, enqueueTogether, runLines, until } from './steered-gate.js';

vi.mock('../../../src/broker/landing/check-land.js', { spy: true });
vi.mock('../../../src/git-socket/landing/landing-commit.js', { spy: true });

const gate = { steps: [{ name: 'test', run: 'true' }], early: true };
const mergedTasks = () => vi.mocked(buildLandingCommit).mock.calls.map(([, { candidate }]) => candidate.task);

const untilEarlyRunOf = (team: Team, { candidate }: { candidate: string }) =>
  untilRecorded(team, async () => expect(await runLines(team)).toContain(`early ${candidate} green`));

/** Lands the files. The early run of a later task shows that the queue has looked at every task before it. */
async function landAndSettle(team: Team, files: Files) {
  await team.land(await team.approved(files));
  const marker = await team.submit({ marker: await team.tip() });
  await untilEarlyRunOf(team, marker);
}

test('a landing merges no conflicting task again, unless it changes what that task is about', async () => {
  const team = await startTeam({ gate, files: { shared: 'start\n', other: 'start\n' } });
  const from = await team.tip();
  await team.land(await team.approved({ shared: 'tip\n', other: 'tip\n', 'docs/page': 'page' }));
  const stuck = [];
  for (const files of [{ shared: 'one\n' }, { other: 'two\n' }, { docs: 'a file' }] as Files[])
    stuck.push(await team.submit(files, { from }));
  await landAndSettle(team, { a: 'a' });
  vi.mocked(buildLandingCommit).mockClear();

  await landAndSettle(team, { b: 'b' });
  for (const { task } of stuck) expect(mergedTasks()).not.toContain(task);

  await team.land(await team.approved({ shared: 'start\n', 'docs/page': null }));
  await untilEarlyRunOf(team, stuck[0]);
  await untilEarlyRunOf(team, stuck[2]);
  expect(mergedTasks()).not.toContain(stuck[1].task);
});

test('a task gets its early run once the folder that was renamed under it is back, or its base has landed', async () => {
  const team = await startTeam({ gate, files: { 'old/a': 'one\ntwo\nthree\n' } });
  const from = await team.tip();
  await team.land(await team.approved({ 'old/a': null, 'new/a': 'one\ntwo\nthree\n' }));
  const added = await team.submit({ 'old/b': 'b' }, { from });
  expect(added.warnings).toMatchObject([{ code: 'merge-conflict' }]);
  const base = await team.approved({ 'old/c': 'c' });
  const top = await team.submit({ top: 'top' }, { from: base.commit });
  await landAndSettle(team, { a: 'a' });

  await team.land(base);

  await untilEarlyRunOf(team, added);
  await untilEarlyRunOf(team, top);
});

test('a landing waits for one merge at most, however many conflicting tasks are to be merged again', async () => {
  const team = await startTeam({ gate, files: { shared: 'start\n' } });
  const from = await team.tip();
  await team.land(await team.approved({ shared: 'tip\n' }));
  const stuck: string[] = [];
  for (const text of ['one', 'two', 'three']) stuck.push((await team.submit({ shared: text }, { from })).task);
  const [first, second] = [await team.approved({ shared: 'again\n' }), await team.approved({ b: 'b' })];
  await untilEarlyRunOf(team, second);
  const real = await vi.importActual<typeof import('../../../src/git-socket/landing/landing-commit.js')>(
    '../../../src/git-socket/landing/landing-commit.js',
  );
  let queued: Promise<unknown> | undefined;
  vi.mocked(buildLandingCommit)
    .mockClear()
    .mockImplementation(async (gitDir, work, parent) => {
      if (stuck.includes(work.candidate.task)) await (queued ??= team.land(second, false));
      return real.buildLandingCommit(gitDir, work, parent);
    });

  await team.land(first);

  await until(() => expect(mergedTasks()).toEqual(expect.arrayContaining([...stuck, second.task])));
  expect(mergedTasks().slice(0, 3)).toEqual([first.task, stuck[0], second.task]);
  vi.mocked(buildLandingCommit).mockReset();
});

test('a landing is checked as often at the back of the queue as at its front', async () => {
  const team = await startTeam({ gate: 'true' });
  const works = await approvedFiles(team, 'a', 'b', 'c', 'd', 'e');
  vi.mocked(checkLand).mockClear();

  await endsOf(team, await enqueueTogether(team, works));

  const checks = works.map(({ task }) => vi.mocked(checkLand).mock.calls.filter(([, asked]) => asked.task === task));
  // When it is asked for, once it is queued, as its run starts and ends, and under the lock.
  for (const { length } of checks) expect(length).toBeLessThanOrEqual(5);
});
