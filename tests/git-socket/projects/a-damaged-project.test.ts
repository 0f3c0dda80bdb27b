import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { backUp } from '../../../src/upkeep/backup/back-up.js';
import { restore } from '../../../src/upkeep/backup/restore.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { expectLandedOnce } from '../../stories/faults/fault-rig.js';
import { Shell } from '../../support/cli.js';
import { untilRecorded } from '../../support/events.js';
import { inbox, outcome } from '../../support/outcomes.js';
import { startTeam, type Team } from '../../support/team.js';
import { endsOf, MAIN } from '../queue/steered-gate.js';
import { addLib, checksOf, healthOf, outageEvents } from './two-projects.js';

const DOWN_AND_BACK = ['project.unavailable', 'project.available'];

const DAMAGE: Record<string, (gitDir: string) => void> = {
  'is missing': (gitDir) => rmSync(gitDir, { recursive: true }),
  'not a git repository': (gitDir) => writeFileSync(join(gitDir, 'HEAD'), ''),
  'bad config': (gitDir) => writeFileSync(join(gitDir, 'config'), '[core'),
  'packed-refs': (gitDir) => writeFileSync(join(gitDir, 'packed-refs'), 'nonsense\n'),
  object: (gitDir) => {
    rmSync(join(gitDir, 'objects'), { recursive: true });
    mkdirSync(join(gitDir, 'objects'));
  },
};

/** Empties HEAD, and returns the way to mend it. */
function emptyHead({ bare }: Team) {
  const file = join(bare.folder, 'HEAD');
  const text = readFileSync(file);
  writeFileSync(file, '');
  return () => writeFileSync(file, text);
}

/** Takes one loose object away, and returns the way to bring it back. */
async function hideObject({ bare, root }: Team, revision: string) {
  const id = await bare.git('rev-parse', revision);
  const file = join(bare.folder, 'objects', id.slice(0, 2), id.slice(2));
  renameSync(file, join(root, id));
  return () => renameSync(join(root, id), file);
}

const untilOutOfService = (team: Team) =>
  untilRecorded(team, async () => expect((await outageEvents(team)).at(-1)).toBe('project.unavailable'));

test('a project whose HEAD is empty at the start is out of service, the rest land, and it comes back by itself', async () => {
  const team = await startTeam();
  const lib = await addLib(team);
  const work = await team.approved({ a: 'a' });
  await team.human.pause_branch(MAIN);
  const { landing } = await team.land(work, false);
  await team.stop();
  const mend = emptyHead(team);
  const leftover = join(team.bare.folder, 'refs/heads/main.lock');
  writeFileSync(leftover, '');

  await team.restart();
  await team.restart();

  expect(await lib.land()).toBe('landed');
  expect(await inbox(team.human)).toEqual(['out-of-service app']);
  expect(await checksOf(team)).toMatchObject({
    'app: repository': expect.stringMatching(/^failed: project-unavailable: .*not a git repository/),
    'lib: branches': expect.stringMatching(/^ok/),
  });
  expect(await healthOf(team)).toEqual({ code: 200, status: 'degraded', unavailable: 1, busy: 0 });
  const env = { ...process.env, LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human') };
  expect(await new Shell({ cwd: team.root, env }).landgate('status')).toMatch(/1 queued.*\n {2}OUT OF SERVICE: Git/);
  expect((await team.human.list_projects()).projects).toHaveLength(2);
  expect((await team.human.show_queue()).projects).toMatchObject([{ branches: [{ chain: [{ landing }] }] }, {}]);
  expect((await fetch(`${team.url}/metrics`)).status).toBe(200);
  const calls = [team.human.resume_branch(MAIN), team.reviewer.read_diff({ candidate: work.candidate })];
  expect(await Promise.all(calls.map(outcome))).toEqual(['project-unavailable', 'project-unavailable']);
  expect((await (await team.clone()).attempt('fetch')).stderr).toContain('project-unavailable');

  mend();

  await untilRecorded(team, async () => expect(await outageEvents(team)).toEqual(DOWN_AND_BACK));
  expect(existsSync(leftover)).toBe(false);
  await team.human.resume_branch(MAIN);
  expect(await endsOf(team, [landing])).toEqual(['landed']);
  expect(await healthOf(team)).toEqual({ code: 200, status: 'ok' });
  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: 1 }, { landings: 1 }]);
});

test('each kind of damage is named by the next call and after a restart, and a copy put back ends it', async () => {
  const team = await startTeam();
  const [gitDir, copy] = [team.bare.folder, join(team.root, 'copy.git')];
  const checkout = await team.clone();
  cpSync(gitDir, copy, { recursive: true });

  for (const [cause, damage] of Object.entries(DAMAGE)) {
    const refusal = { code: 'project-unavailable', message: expect.stringContaining(cause) };
    damage(gitDir);
    expect((await checkout.attempt('push', 'origin', 'HEAD:refs/heads/x')).stderr).toContain('project-unavailable');
    await expect(team.human.read_spec({ project: 'app' })).rejects.toMatchObject(refusal);
    await team.restart();
    await expect(team.human.read_spec({ project: 'app' })).rejects.toMatchObject(refusal);

    await team.stop();
    rmSync(gitDir, { recursive: true, force: true });
    cpSync(copy, gitDir, { recursive: true });
    await team.restart();
    expect(await inbox(team.human)).toEqual([]);
  }

  expect(await outageEvents(team)).toEqual(Object.keys(DAMAGE).flatMap(() => DOWN_AND_BACK));
});

test('a landing whose merge or gate meets a missing object of the tip stays queued, and lands once it is back', async () => {
  const team = await startTeam({ gate: { steps: [{ name: 'test', run: 'test -f first' }], early: false } });
  const works = [await team.approved({ first: 'first', 'folder/a': 'a' })];
  for (const work of works) await team.land(work);

  // A merge reads the tip's trees, and only the gate's checkout reads a file that the change leaves alone.
  for (const revision of ['main:folder', 'main:first']) {
    const work = await team.approved({ [`folder/${works.length}`]: revision });
    works.push(work);
    await team.human.pause_branch(MAIN);
    const { landing } = await team.land(work, false);
    const mend = await hideObject(team, revision);
    await team.human.resume_branch(MAIN);

    await untilOutOfService(team);
    mend();

    expect(await endsOf(team, [landing])).toEqual(['landed']);
  }
  await expectLandedOnce(team, works);
});

test('a landing that was cut short with its ref at a missing commit is not recorded until the ref is mended', async () => {
  const team = await startTeam();
  const [work, tip] = [await team.approved({ a: 'a' }), await team.tip()];
  await team.human.pause_branch(MAIN);
  const { landing } = await team.land(work, false);
  await team.stop();
  const [to, refFile] = ['1'.repeat(40), join(team.bare.folder, 'refs/heads/main')];
  const intent = { kind: 'land', branch: 'main', from: tip, to, members: [{ landing, commit: to, gateRun: null }] };
  const database = new Database(team.home.database);
  database.prepare('INSERT INTO intents VALUES (?, ?)').run('app', JSON.stringify(intent));
  database.close();
  writeFileSync(refFile, `${to}\n`);

  await team.restart();

  const [project] = (await team.human.show_status()).projects;
  expect(project).toMatchObject({ queued: 1, unavailable: expect.stringContaining(`put main back at ${tip}`) });
  writeFileSync(refFile, `${tip}\n`);
  await team.human.resume_branch(MAIN);
  expect(await endsOf(team, [landing])).toEqual(['landed']);
  await expectLandedOnce(team, [work]);
});

test('the built-in instances go on with their work in a project that was out of service', async () => {
  const team = await startTeam();
  const work = await team.submit({ a: 'a' });
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  const mend = emptyHead(team);
  team.editBusiness(({ instances }) => {
    for (const name of ['merge-gate', 'cto']) instances[name].builtin = true;
  });
  await untilOutOfService(team);
  expect(await inbox(team.human)).toEqual(['out-of-service app']);

  mend();

  await untilRecorded(team, async () =>
    expect(await team.human.show_task({ task: work.task })).toMatchObject({ state: 'landed' }),
  );
});

test('a backup keeps the other projects whole and the damaged one as it is, and can be restored', async () => {
  const team = await startTeam();
  await (await addLib(team)).land();
  const mend = emptyHead(team);
  const backup = join(team.root, 'backup');

  expect(await backUp(team.home.root, backup)).toMatchObject({ problem: { code: 'home-invalid', project: 'app' } });

  await team.stop();
  await expect(restore(backup, team.home.root, { replace: true })).rejects.toMatchObject({ code: 'verify-failed' });
  const { paused } = await restore(backup, team.home.root, { replace: true, force: true });
  expect(paused).toEqual([MAIN, { project: 'lib', branch: 'main' }]);
  await team.restart();
  expect(await inbox(team.human)).toContain('out-of-service app');
  mend();
  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: 0 }, { landings: 1 }]);
});

test('what the writer of a pin makes where a repository was is removed, unless a file or a link is there too', async () => {
  const team = await startTeam();
  const gitDir = team.bare.folder;
  const [refs, elsewhere] = [join(gitDir, 'refs'), join(team.root, 'elsewhere')];
  const readSpec = () => team.human.read_spec({ project: 'app' });
  await team.stop();
  renameSync(gitDir, `${gitDir}.away`);
  for (const folder of [gitDir, join(elsewhere, 'queue'), join(elsewhere, 'heads')])
    mkdirSync(folder, { recursive: true });
  writeFileSync(join(elsewhere, 'queue/pin'), '');
  symlinkSync(elsewhere, refs);
  await team.restart();
  await expect(readSpec()).rejects.toThrow('not a git repository');

  writeFileSync(join(refs, 'heads/main'), 'A copy has begun');
  rmSync(refs);
  renameSync(elsewhere, refs);
  await expect(readSpec()).rejects.toThrow('not a git repository');
  expect(existsSync(join(refs, 'queue/pin'))).toBe(true);

  rmSync(join(refs, 'heads/main'));
  await expect(readSpec()).rejects.toThrow('is missing');

  await team.source.script('mv "$1.away" "$1"', gitDir);
  await readSpec();
  expect(await inbox(team.human)).toEqual([]);
});
