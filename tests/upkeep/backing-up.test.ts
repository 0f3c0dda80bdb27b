import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { startService } from '../../src/server/start-service.js';
import { backUp } from '../../src/upkeep/backup/back-up.js';
import { restore } from '../../src/upkeep/backup/restore.js';
import { verifyHome } from '../../src/upkeep/verify/verify-home.js';
import { newUser } from '../support/cli.js';
import { Checkout, startTeam } from '../support/team.js';
import { commitByHand, editRecord, moveByHand } from './record-editing.js';

const main = { project: 'app', branch: 'main' };
const numberOf = (id: string) => Number(/\d+$/.exec(id));

test('a decision that was revoked after the backup lands nothing, and ids go on where they were', async () => {
  const user = newUser();
  onTestFinished(() => user.remove());
  const team = await startTeam({ gate: 'true' });
  const landed = await team.land(await team.approved({ a: 'a' }));
  const work = await team.approved({ b: 'b' });
  const queued = await team.approved({ c: 'c' });
  await team.human.pause_branch(main);
  const { landing } = await team.land(queued, false);
  const tester = await team.human.create_token({ instance: 'tester' });
  const [folder, home] = [join(team.root, 'a backup'), team.home.root];
  expect(await user.shell.json('backup', folder, '--home', home)).toHaveProperty('head');
  expect(statSync(folder).mode & 0o777).toBe(0o700);

  await team.cto.revoke_decision({ decision: work.decision, reason: 'It is wrong' });
  await team.human.revoke_token({ id: tester.id });
  expect((await team.submit({ b: 'B' }, { branch: work.branch })).candidate).toBe('T-2/2');
  expect((await team.submit({ d: 'd' })).task).toBe('T-4');
  await expect(restore(folder, home, { replace: true })).rejects.toMatchObject({ code: 'home-in-use' });
  await team.stop();
  await expect(restore(folder, home)).rejects.toMatchObject({ code: 'already-exists' });
  await expect(startService({ home: folder, port: 0 })).rejects.toThrow(/is a backup/);

  const restored = await user.shell.json('restore', folder, '--home', home, '--replace');
  expect(restored).toMatchObject({ pastKnown: true, voided: ['D-2', 'D-3'], revoked: [tester.id], paused: [main] });
  await verifyHome(restored.replaced);
  await team.restart();
  await team.human.resume_branch(main);

  await expect(team.land(work)).rejects.toMatchObject({ code: 'decision-not-approved' });
  expect(await team.human.show_landing({ landing })).toMatchObject({ state: 'refused' });
  expect(await team.tip()).toBe(landed.commit);
  expect(readFileSync(join(team.home.logs, 'G-1.log'), 'utf8')).toContain('green');
  const again = await team.approved({ b: 'b!' }, { branch: work.branch });
  expect(again.candidate).toBe('T-2/3');
  expect((await team.submit({ e: 'e' })).task).toBe('T-5');
  await team.land(again);
  expect((await verifyHome(home)).branches).toMatchObject([{ landings: 2 }]);
});

test('with the home lost, ids skip ahead, and later landings come back from a clone', async () => {
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  const [folder, home] = [join(team.root, 'backup'), team.home.root];
  await backUp(home, folder);
  const { commit } = await team.land(work);
  const clone = await team.clone();
  await clone.git('fetch', '--quiet');
  await team.stop();
  rmSync(team.home.database);
  await expect(team.restart()).rejects.toThrow(/There is no record/);

  const lose = async () => {
    await team.stop();
    rmSync(home, { recursive: true });
    expect(await restore(folder, home)).toMatchObject({ pastKnown: false, replaced: null });
    await team.restart();
    const round = await team.submit({ a: 'A' }, { branch: work.branch, from: `${commit}^` });
    const task = await team.submit({ b: 'b' });
    const { id: token } = await team.human.create_token({ instance: 'tester' });
    return [round.candidate, task.task, token].map(numberOf);
  };
  const first = await lose();
  expect(Math.min(...first)).toBeGreaterThan(100);
  expect(await team.human.list_projects()).toMatchObject({ projects: [{ branches: [{ paused: true }] }] });
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 600_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const second = await lose();
  for (const [index, number] of second.entries()) expect(number).toBeGreaterThan(Number(first[index]) + 10);

  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'fetch', clone.folder, `${commit}:refs/heads/main`);
  await team.human.reconcile({ ...main, choice: 'accept', reason: 'Landed after the backup' });
  expect((await verifyHome(home)).branches).toMatchObject([{ tip: commit, landings: 0 }]);
});

test('ids stay unique when a newer backup is restored over an older one', async () => {
  const team = await startTeam();
  const [older, newer, home] = [join(team.root, 'older'), join(team.root, 'newer'), team.home.root];
  const tester = await team.human.create_token({ instance: 'tester' });
  await backUp(home, older);
  writeFileSync(join(older, 'backup.json'), JSON.stringify({ version: 1, takenAt: new Date(Date.now() - 86_400_000) }));
  const newTask = async () => numberOf((await team.human.task_create({ project: 'app', title: 'Work' })).task);
  await newTask();
  await backUp(home, newer);
  await team.stop();
  rmSync(team.home.database);

  await restore(older, home, { replace: true });
  await team.restart();
  const issued = await newTask();
  await team.human.revoke_token({ id: tester.id });
  await team.stop();

  expect(await restore(newer, home, { replace: true })).toMatchObject({ pastKnown: false, revoked: [tester.id] });
  await team.restart();
  expect(await newTask()).toBe(issued + 1);
});

test('every backup taken during pushes and landings agrees with itself', async () => {
  const team = await startTeam();
  let busy = true;
  const working = (async () => {
    for (const name of 'abcd') await team.land(await team.approved({ [name]: name }));
  })().finally(() => {
    busy = false;
  });
  const folders = [];
  while (busy) {
    const folder = join(team.root, `backup-${folders.length}`);
    expect(await backUp(team.home.root, folder)).toHaveProperty('head');
    folders.push(folder);
  }
  await working;
  await new Checkout(join(`${folders.at(-1)}`, 'repos', 'app.git')).git('fsck', '--strict');
});

test('a landing that the backup caught between the ref and the record counts as landed', async () => {
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  await team.human.pause_branch(main);
  const { landing } = await team.land(work, false);
  await team.stop();
  const from = await team.tip();
  const message = 'Merge\n\nLandgate-Task: T-1\nLandgate-Candidate: T-1/1\nLandgate-Decision: D-1';
  const to = await team.bare.git('commit-tree', `${work.commit}^{tree}`, '-p', from, '-p', work.commit, '-m', message);
  const intent = { kind: 'land', branch: 'main', from, to, members: [{ landing, commit: to, gateRun: null }] };
  editRecord(team.home.root, `INSERT INTO intents VALUES ('app', '${JSON.stringify(intent)}')`);
  await moveByHand(team.bare, to);

  const [folder, home] = [join(team.root, 'backup'), join(team.root, 'elsewhere')];
  await backUp(team.home.root, folder);
  expect(await restore(folder, home)).toMatchObject({ voided: [] });
  expect((await verifyHome(home)).branches).toMatchObject([{ tip: to, landings: 1 }]);
  const record = new Database(join(home, 'landgate.db'), { readonly: true });
  onTestFinished(() => void record.close());
  const firstNews = record.prepare("SELECT min(seq) FROM messages WHERE body LIKE '%landed on main%'").pluck().get();
  expect(firstNews, 'an id that the lost service may have issued').toBeGreaterThan(10_000);
});

test('a wrong folder or a damaged backup is refused, and nothing is lost', async () => {
  const team = await startTeam();
  const [home, at] = [team.home.root, (name: string) => join(team.root, name)];
  await expect(backUp(home, join(home, 'backups', 'one'))).rejects.toThrow(/lies in the home/);
  await expect(backUp(home, team.source.folder)).rejects.toThrow(/is not empty/);
  await expect(backUp(home, join(team.source.folder, 'README.md'))).rejects.toMatchObject({ code: 'invalid-request' });
  await expect(backUp(at('nowhere'), at('one'))).rejects.toMatchObject({ code: 'home-invalid' });
  await expect(restore(home, at('new'))).rejects.toThrow(/is not a backup/);

  await backUp(home, at('good'));
  await expect(restore(at('good'), team.source.folder, { replace: true })).rejects.toThrow(/neither empty nor/);
  const stray = await commitByHand(team.bare, 'By hand');
  expect(await backUp(home, at('drifted'))).toMatchObject({ problem: { code: 'verify-failed', commit: stray } });
  await expect(restore(at('drifted'), at('new'))).rejects.toMatchObject({ code: 'verify-failed' });
  expect(existsSync(at('new'))).toBe(false);
  await restore(at('drifted'), at('new'), { force: true });
  await team.stop();

  const before = readdirSync(home);
  const packs = join(at('good'), 'repos', 'app.git', 'objects', 'pack');
  const pack = join(packs, `${readdirSync(packs).find((name) => name.endsWith('.pack'))}`);
  const bytes = readFileSync(pack);
  rmSync(pack);
  writeFileSync(pack, bytes.fill(0, bytes.length - 32, bytes.length - 22));
  await expect(restore(at('good'), home, { replace: true })).rejects.toThrow(/cannot be copied/);
  writeFileSync(join(at('good'), 'landgate.db'), 'not a database, but long enough to have been one'.repeat(9));
  await expect(restore(at('good'), home, { replace: true })).rejects.toThrow(/is damaged/);
  writeFileSync(join(at('good'), 'backup.json'), '');
  await expect(restore(at('good'), home, { replace: true })).rejects.toThrow(/never finished/);
  expect(readdirSync(home)).toEqual(before);

  rmSync(join(team.bare.folder, 'objects'), { recursive: true });
  mkdirSync(join(team.bare.folder, 'objects'));
  expect(await backUp(home, at('hollow'))).toMatchObject({ problem: { code: 'home-invalid', project: 'app' } });
  await expect(restore(at('hollow'), at('from-hollow'))).rejects.toMatchObject({ code: 'verify-failed' });
});

test('a person who has changed tokens since the backup is not locked out', async () => {
  const team = await startTeam();
  const [folder, home] = [join(team.root, 'backup'), team.home.root];
  await backUp(home, folder);
  await team.human.create_token({ instance: 'human' });
  await team.human.revoke_token({ id: 'K-1' });
  const restoreAndAsk = async (options = {}) => {
    await team.stop();
    const { login } = await restore(folder, home, { replace: true, ...options });
    await team.restart();
    return login && (await connect({ url: team.url, token: login.token })('whoami', {})).instance;
  };

  expect(await restoreAndAsk()).toBe('human');
  await expect(team.human.whoami()).rejects.toMatchObject({ code: 'invalid-token' });

  // With the record lost, the old token works again, but its holder may have thrown it away.
  await team.stop();
  rmSync(home, { recursive: true });
  await expect(restoreAndAsk({ tokenFor: 'coder' })).rejects.toThrow(/coder is not a person/);
  expect(await restoreAndAsk({ tokenFor: 'human' })).toBe('human');
  expect(await restoreAndAsk()).toBeNull();
});

test('a project that is added while the backup is taken is in its business file too', async () => {
  const team = await startTeam();
  const folder = join(team.root, 'backup');
  const whole = readFileSync(team.home.business, 'utf8');
  await team.stop();
  team.editBusiness((business) => delete business.projects.app);
  const prepare = Reflect.get(Database.prototype, 'prepare');
  const spy = vi.spyOn(Database.prototype, 'prepare').mockImplementation(function (this: unknown, sql: string) {
    if (sql.startsWith('VACUUM')) writeFileSync(team.home.business, whole);
    return prepare.call(this, sql);
  });
  onTestFinished(() => spy.mockRestore());

  await backUp(team.home.root, folder);

  expect(readFileSync(join(folder, 'business.json'), 'utf8')).toBe(whole);
});

test('a link in the home to where the backups lie is not followed, and a folder of repositories is no home', async () => {
  const team = await startTeam();
  const [backups, mine] = [join(team.root, 'backups'), join(team.root, 'mine')];
  mkdirSync(backups);
  symlinkSync(backups, join(team.home.root, 'backups'));
  await backUp(team.home.root, join(team.home.root, 'backups', 'one'));
  expect(readdirSync(join(backups, 'one'))).not.toContain('backups');

  mkdirSync(join(mine, 'repos'), { recursive: true });
  await expect(restore(join(backups, 'one'), mine, { replace: true })).rejects.toThrow(/neither empty nor/);
  expect(readdirSync(mine)).toEqual(['repos']);
});
