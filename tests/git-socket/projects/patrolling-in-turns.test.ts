import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PATROL, PatrolTurns } from '../../../src/git-socket/projects/patrol-turns.js';
import { startTeam, type Team } from '../../support/team.js';
import { moveByHand } from '../../upkeep/record-editing.js';
import { until } from '../queue/steered-gate.js';

const SHIPPED = { ...PATROL };

beforeEach(() => void vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] }));
afterEach(() => {
  vi.useRealTimers();
  Object.assign(PATROL, SHIPPED);
});

/** Reading the trail starts no round, as the inbox and the status do. */
function patrolUntilDrift({ human }: Team) {
  return until(async () => {
    vi.advanceTimersByTime(2000);
    expect((await human.read_trail({ kind: 'branch.drifted' })).events).toHaveLength(1);
  });
}

/** A team whose project the patrol has found quiet, and whose turn never comes. */
async function outOfTurn() {
  PATROL.projectsPerBeat = 0;
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  await team.human.show_inbox();
  await team.human.show_inbox();
  return { team, work };
}

const overwriteMain = ({ bare }: Team, commit: string) =>
  writeFileSync(join(bare.folder, 'refs/heads/main'), `${commit}\n`);

test('every project has its turn, and a beat takes no more than its share', () => {
  PATROL.projectsPerBeat = 2;
  const turns = new PatrolTurns();

  const beats = Array.from({ length: 4 }, () => [...turns.take(['a', 'b', 'c', 'd', 'e'])].join(''));

  expect(beats).toEqual(['ab', 'cd', 'ea', 'ab']);
});

test('a branch that git moves is noticed out of turn', async () => {
  const { team, work } = await outOfTurn();

  await moveByHand(team.bare, work.commit);

  await patrolUntilDrift(team);
});

test("a ref that is overwritten in place is noticed at its project's turn", async () => {
  const { team, work } = await outOfTurn();
  overwriteMain(team, work.commit);

  Object.assign(PATROL, SHIPPED);

  await patrolUntilDrift(team);
});

test('drift that no patrol has seen still stops a landing', async () => {
  const { team, work } = await outOfTurn();

  overwriteMain(team, work.commit);

  await expect(team.land(work)).rejects.toMatchObject({ code: 'branch-drifted' });
});
