import { lstatSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { inbox, outcome } from '../../support/outcomes.js';
import { startTeam, type Team } from '../../support/team.js';
import { endsOf, MAIN } from '../queue/steered-gate.js';

const byHand = ({ bare }: Team, ...args: string[]) => bare.git('-c', 'core.hooksPath=/dev/null', ...args);
const point = (team: Team, branch: string, target: string) =>
  byHand(team, 'symbolic-ref', `refs/heads/${branch}`, `refs/heads/${target}`);
const reconcile = ({ human }: Team, choice: 'accept' | 'restore', branch = 'main') =>
  human.reconcile({ ...MAIN, branch, choice, reason: 'It was made symbolic' });

function expectPlain({ bare }: Team, commit: string) {
  const file = join(bare.folder, 'refs/heads/main');
  expect([lstatSync(file).isFile(), readFileSync(file, 'utf8')]).toEqual([true, `${commit}\n`]);
}

test('a protected branch that is made symbolic is drift wherever it leads, and either choice leaves a plain ref', async () => {
  const team = await startTeam();
  const [work, tip] = [await team.approved({ a: 'a' }), await team.tip()];
  const file = join(team.bare.folder, 'refs/heads/main');
  await byHand(team, 'update-ref', 'refs/heads/twin', tip);
  await point(team, 'link', 'twin');
  await byHand(team, 'pack-refs', '--all');
  const linkInFileSystem = async () => {
    rmSync(file);
    symlinkSync('twin', file);
    await byHand(team, 'update-ref', '-d', 'refs/heads/twin');
    await byHand(team, 'update-ref', 'refs/heads/twin', tip);
  };
  const cases = [
    ['restore', () => point(team, 'main', 'twin')],
    ['accept', () => point(team, 'main', 'twin')],
    ['accept', () => point(team, 'main', 'link')],
    ['restore', () => point(team, 'main', work.branch)],
    ['restore', () => point(team, 'main', 'nowhere')],
    ['restore', () => point(team, 'main', 'main')],
    ['accept', linkInFileSystem],
  ] as const;

  for (const [choice, meddle] of cases) {
    await meddle();
    await expect(verifyHome(team.home.root)).rejects.toThrow('main of app was made a symbolic ref');
    expect(await outcome(team.land(work))).toBe('branch-drifted');

    expect(await reconcile(team, choice)).toMatchObject({ tip, drifted: false });

    expect(await team.tip()).toBe(tip);
    expect(lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()).not.toBe(true);
    expect((await team.bare.attempt('symbolic-ref', 'refs/heads/main')).ok).toBe(false);
  }
  expectPlain(team, String((await team.land(work)).commit));
  expect([await team.tip('twin'), await team.tip(work.branch)]).toEqual([tip, work.commit]);
  await verifyHome(team.home.root);
});

test('a symbolic ref that leads nowhere, under a protected pattern, is drift until it is removed', async () => {
  const team = await startTeam({ project: { protect: ['main', 'release/*'] } });
  await point(team, 'release/1', 'not-yet-pushed');

  await expect(verifyHome(team.home.root)).rejects.toThrow('release/1 of app was made a symbolic ref');
  expect(await inbox(team.human)).toEqual(['drift app:release/1']);

  await reconcile(team, 'restore', 'release/1');
  expect(await inbox(team.human)).toEqual([]);
  await verifyHome(team.home.root);
});

test('a landing that was cut short is not taken as done because a symbolic ref leads to its commit', async () => {
  const team = await startTeam();
  const [work, from] = [await team.approved({ a: 'a' }), await team.tip()];
  await team.human.pause_branch(MAIN);
  const { landing } = await team.land(work, false);
  await team.stop();
  const members = [{ landing, commit: work.commit, gateRun: null }];
  const database = new Database(team.home.database);
  const intent = { kind: 'land', branch: 'main', from, to: work.commit, members };
  database.prepare('INSERT INTO intents VALUES (?, ?)').run('app', JSON.stringify(intent));
  database.close();
  await point(team, 'main', work.branch);

  await team.restart();

  expect(await endsOf(team, [landing])).toEqual(['branch-drifted']);
  expect(await reconcile(team, 'restore')).toMatchObject({ tip: from });
  expectPlain(team, from);
});
