import { expect, test } from 'vitest';
import { startSigning } from '../../../src/upkeep/verify/signing-key.js';
import { approvedFiles, endsOf, enqueueTogether, runLines, steeredTeam } from './steered-gate.js';

test('a gate run far back in the chain goes on when a signed landing has every link merged again', async () => {
  const team = await steeredTeam({ slots: 3 });
  await startSigning(team.home);
  const landings = await enqueueTogether(team, await approvedFiles(team, 'a', 'b', 'c', 'd', 'e', 'f'));
  for (const run of ['G-3', 'G-4']) team.letGo(run);
  await team.slotOf('G-5');

  team.letGo('G-1');
  await team.slotOf('G-6');
  team.letGo();

  expect(await endsOf(team, landings)).toEqual(Array(6).fill('landed'));
  expect(await runLines(team)).toEqual([1, 2, 3, 4, 5, 6].map((task) => `landing T-${task}/1 green`));
});
