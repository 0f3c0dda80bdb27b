import { expect, test } from 'vitest';
import type { Files, Team } from '../../support/team.js';
import { checked, startCheckedTeam } from './checked-team.js';

const LOOSE = { 'tests/sum.txt': 'sums test -f sum\n' };
const BROKEN = { sum: '5\n' };
const WEAKENED = [{ kind: 'tests-weakened', paths: ['tests/sum.txt'] }];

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
