import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectLandedOnce, recorded } from '../../stories/faults/fault-rig.js';
import { scratchFolder, startTeam } from '../../support/team.js';
import { beforeEachGit } from '../landing/plumbing.js';
import { until } from '../queue/steered-gate.js';

test.each([
  ['moves', '', 'landed'],
  ['fails to move', 'exit 1', 'refused'],
])('a project that leaves business.json while its branch %s has that recorded', async (_, then, state) => {
  const folder = scratchFolder();
  const [stall, stalled] = [join(folder, 'stall'), join(folder, 'stalled')];
  beforeEachGit(`case "$*" in *"update-ref --no-deref --stdin"*) if [ -e '${stall}' ]; then
    while [ -e '${stall}' ]; do : > '${stalled}'; sleep 0.05; done; ${then}
  fi ;; esac`);
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  // That ends the kept git which writes the refs.
  await team.restart();
  writeFileSync(stall, '');
  await team.land(work, false);
  await until(() => expect(existsSync(stalled)).toBe(true));
  expect(recorded(team, 'SELECT project FROM intents')).toEqual(['app']);

  let settings: unknown;
  team.editBusiness(({ projects }) => {
    settings = projects.app;
    delete projects.app;
  });
  await team.human.whoami();
  rmSync(stall);

  await until(() => expect(recorded(team, 'SELECT state FROM landings')).toEqual([state]));
  expect(recorded(team, 'SELECT project FROM intents')).toEqual([]);
  team.editBusiness(({ projects }) => (projects.app = settings));
  await team.human.whoami();
  if (state === 'refused') await team.land(work);
  await until(() => expectLandedOnce(team, [work]));
});
