import { cpSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recorded } from '../../stories/faults/fault-rig.js';
import { inbox } from '../../support/outcomes.js';
import { startTeam, type Team } from '../../support/team.js';
import { endsOf, MAIN } from '../queue/steered-gate.js';

const read = (team: Team) => team.human.read_spec({ project: 'app' });
const lacking = (branch: string) => ({
  code: 'project-unavailable',
  message: expect.stringContaining(`lacks ${branch}`),
  next: expect.stringContaining('renames'),
});

async function loseRepository(team: Team) {
  renameSync(team.bare.folder, join(team.root, 'lost'));
  await expect(read(team)).rejects.toMatchObject({ code: 'project-unavailable' });
}

test('a copy that comes back file by file is not served before its branches have come', async () => {
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  await team.human.pause_branch(MAIN);
  const { landing } = await team.land(work, false);
  // This waits for the lock, behind the queue's first look at the landing.
  await team.human.pause_branch(MAIN);
  const gitDir = team.bare.folder;
  const bring = (name: string) => cpSync(join(team.root, 'lost', name), join(gitDir, name), { recursive: true });
  await loseRepository(team);

  for (const name of ['objects', 'refs']) mkdirSync(join(gitDir, name), { recursive: true });
  for (const name of ['HEAD', 'config']) bring(name);
  await expect(read(team)).rejects.toMatchObject(lacking('main'));
  bring('objects');
  await team.restart();
  await expect(read(team)).rejects.toMatchObject(lacking('main'));
  await team.stop();
  bring('.');
  await team.restart();

  expect(recorded(team, 'SELECT branch FROM branch_owners')).toEqual([work.branch]);
  await team.human.resume_branch(MAIN);
  expect(await endsOf(team, [landing])).toEqual(['landed']);
});

test('a copy that is older than a protected branch is served once that branch is written, and shows as drift', async () => {
  const team = await startTeam({ project: { protect: ['main', 'release'] } });
  const [gitDir, copy, oldTip] = [team.bare.folder, join(team.root, 'copy'), await team.tip()];
  cpSync(gitDir, copy, { recursive: true });
  await team.land(await team.approved({ a: 'a' }));
  await team.human.create_branch({ project: 'app', branch: 'release', commit: await team.tip() });
  await loseRepository(team);
  renameSync(copy, gitDir);
  await expect(read(team)).rejects.toMatchObject(lacking('release'));

  writeFileSync(join(gitDir, 'refs/heads/release'), `${oldTip}\n`);

  for (const branch of ['main', 'release'])
    await team.human.reconcile({ project: 'app', branch, choice: 'accept', reason: 'The copy is all that is left.' });
  expect(await inbox(team.human)).toEqual([]);
});
