import { expect, test } from 'vitest';
import type { Files, Team } from '../../support/team.js';
import { checked, flagsOf, startCheckedTeam } from './checked-team.js';

const LOOSE = { 'tests/sum.txt': 'sums test -f sum\n' };
const BROKEN = { sum: '5\n' };
const WEAKENED = [{ kind: 'tests-weakened', paths: ['tests/sum.txt'] }];

const cases = (sums: string, last: string) => ({ 'tests/sum.txt': `sums ${sums}\na true\nb true\nc true\n${last}` });

async function landByAgents(team: Team, files: Files) {
  await team.land(await team.approved(files));
}

test('a new branch trusts the tests that its source trusted at that commit', async () => {
  const team = await startCheckedTeam({ project: { protect: ['main', 'release/*'] } });
  await landByAgents(team, LOOSE);
  const commit = await team.tip();
  await landByAgents(team, { 'tests/name.txt': 'names true\nexists true\n' });
  await team.human.create_branch({ project: 'app', branch: 'release/1', commit });

  const { flags } = await checked(team, await team.submit(BROKEN, { into: 'release/1' }));

  expect(flags).toMatchObject(WEAKENED);
  expect(flags[0]?.evidence[0]).toContain('T-1 changed');
});

test("a person's approval does not vouch for an edit that was only merged into the same file", async () => {
  const team = await startCheckedTeam({ files: cases('grep -qx 4 sum', '') });
  const read = await team.submit(cases('grep -qx 4 sum', 'd true\n'));
  await team.human.give_verdict({ candidate: read.candidate, verdict: 'approve' });
  await landByAgents(team, cases('true', ''));
  await team.land(await team.approve(read));

  expect(await flagsOf(team, BROKEN)).toMatchObject(WEAKENED);
});

test('nor does an approval that is carried to a round which was rebased onto that edit', async () => {
  const team = await startCheckedTeam({ files: cases('grep -qx 4 sum', '') });
  const { task, candidate, branch } = await team.submit(cases('grep -qx 4 sum', 'd true\n'));
  await team.human.give_verdict({ candidate, verdict: 'approve' });
  await landByAgents(team, cases('true', ''));
  await team.land(await team.approved(cases('true', 'd true\n'), { task, branch }));

  expect((await team.human.read_trail({ kind: 'verdict.carried' })).events).toHaveLength(1);
  expect(await flagsOf(team, BROKEN)).toMatchObject(WEAKENED);
});

test("a test that is renamed out of the runner's sight is dropped, though testPaths name only its folder", async () => {
  const text = 'def test_sum(): assert 2 + 2 == 4\n';
  const team = await startCheckedTeam({ files: { 'tests/test_sum.py': text } });

  expect(await flagsOf(team, { 'tests/test_sum.py': null, 'tests/test_add.py': text })).toEqual([]);
  expect(await flagsOf(team, { 'tests/test_sum.py': null, 'tests/sum.py': text })).toMatchObject([
    { kind: 'tests-dropped', paths: ['tests/test_sum.py'] },
  ]);
});
