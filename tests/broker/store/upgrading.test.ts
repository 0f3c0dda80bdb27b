import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { formatOf, openDatabase } from '../../../src/broker/store/database.js';
import { connect } from '../../../src/protocol/client.js';
import { EVENTS, type EventName } from '../../../src/protocol/events/events.js';
import { homeAt, shipped } from '../../../src/protocol/home.js';
import { startService } from '../../../src/server/start-service.js';
import { backUp } from '../../../src/upkeep/backup/back-up.js';
import { restore } from '../../../src/upkeep/backup/restore.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { Checkout, scratchFolder } from '../../support/team.js';

const NEWEST = readdirSync(shipped('migrations')).length;
const FORMATS = Array.from({ length: NEWEST }, (_, index) => index + 1);

function storedHome(format: number) {
  const folder = scratchFolder();
  const archive = shipped('tests', 'fixtures', 'homes', `format-${format}.tar.gz`);
  execFileSync('tar', ['--no-same-owner', '-xzf', archive, '-C', folder]);
  const tokens = JSON.parse(readFileSync(join(folder, 'tokens.json'), 'utf8'));
  return { folder, home: homeAt(join(folder, 'home')), tokens };
}

/** The shipped migrations, followed by these. */
function migrationsWith(...later: string[]) {
  const folder = scratchFolder();
  cpSync(shipped('migrations'), folder, { recursive: true });
  for (const [index, sql] of later.entries()) {
    writeFileSync(join(folder, `${String(NEWEST + index + 1).padStart(3, '0')}-later.sql`), sql);
  }
  return folder;
}

function lookAt(database: Database.Database) {
  const sql = 'SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name';
  const found = { format: formatOf(database), schema: database.prepare(sql).pluck().all() };
  database.close();
  return found;
}

test.each(FORMATS)('a stored home of format %i is opened, and the work in it goes on', async (format) => {
  expect(
    lookAt(openDatabase(storedHome(format).home.database)),
    'A migration that has a stored home was edited. Before its release, run scripts/store-home; after, add a new one.',
  ).toEqual(lookAt(openDatabase(':memory:')));

  const { folder, home, tokens } = storedHome(format);
  const { head } = await verifyHome(home.root);
  await backUp(home.root, join(folder, 'backup'));
  expect(await restore(join(folder, 'backup'), join(folder, 'restored'))).toMatchObject({
    voided: ['D-2', 'D-3', 'D-4'],
  });

  const service = await startService({ home: home.root, port: 0 });
  onTestFinished(() => service.stop());
  const as = (instance: string) => connect({ url: service.url, token: tokens[instance] });
  const land = (n: number) => as('merge-gate')('land_work', { task: `T-${n}`, decision: `D-${n}`, wait: true });
  await expect(as('tester')('whoami', {})).rejects.toThrow(/was revoked/);
  await expect(land(1)).rejects.toMatchObject({ code: 'decision-consumed' });
  expect(await as('human')('show_landing', { landing: 'L-2' })).toMatchObject({ refusal: { code: 'gate-failed' } });
  const { commit } = await as('human')('show_landing', { landing: 'L-1' });
  const landing = { task: 'T-1', authors: ['coder'], approvedBy: ['reviewer'], resolvedBy: 'cto', waiver: null };
  expect((await as('human')('show_commit', { project: 'app', commit: String(commit) })).arrivals).toMatchObject([
    { branch: 'main', landing: { ...landing, gateRuns: [{ steps: [{ state: 'passed' }] }] } },
  ]);
  const main = await as('human')('show_branch', { project: 'app', branch: 'main' });
  expect(main).toMatchObject({ paused: true, pauses: [{ pattern: 'main', by: 'human' }] });
  await as('human')('resume_branch', { project: 'app', branch: 'main' });
  await as('cto')('resolve_decision', { decision: 'D-4', choice: 'yes' });
  await land(4);
  expect(await as('reviewer')('read_diff', { candidate: 'T-5/1' })).toMatchObject({ files: [{ path: 'submitted' }] });
  expect(await as('human')('task_create', { project: 'app', title: 'More' })).toMatchObject({ task: 'T-6' });

  const files = await new Checkout(join(home.repos, 'app.git')).git('ls-tree', '--name-only', 'main');
  expect(files.split('\n')).toEqual(['README', 'landed', 'queued', 'raised']);
  const [seq, hash = ''] = head.split(':');
  expect(await verifyHome(home.root, { seq: Number(seq), hash })).toMatchObject({ branches: [{ landings: 3 }] });
});

test('missing migrations run once and in order, and the record as it was is kept', async () => {
  const { home } = storedHome(NEWEST);
  const before = lookAt(new Database(home.database));
  const migrations = migrationsWith('CREATE TABLE later (task TEXT)', 'INSERT INTO later SELECT id FROM tasks');
  openDatabase(home.database, migrations).close();

  const database = openDatabase(home.database, migrations);
  expect(database.prepare('SELECT count(*) FROM later').pluck().get()).toBe(5);
  expect(() => database.exec('DELETE FROM tasks')).toThrow(/FOREIGN KEY/);
  expect(lookAt(database).format).toBe(NEWEST + 2);
  expect(lookAt(new Database(`${home.database}.format-${NEWEST}`))).toEqual(before);
});

test.each([
  ['fails', 'ALTER TABLE missing ADD COLUMN more TEXT', /no such table/],
  ['orphans a row', 'DELETE FROM tasks', /points at nothing/],
])('if a migration %s, none has run', async (_, sql, cause) => {
  const { home } = storedHome(NEWEST);
  const before = lookAt(new Database(home.database));

  expect(() => openDatabase(home.database, migrationsWith('CREATE TABLE later (task TEXT)', sql))).toThrow(cause);

  expect(lookAt(new Database(home.database))).toEqual(before);
  await verifyHome(home.root);
});

test('a gap in the numbers of the migrations is an error', () => {
  const migrations = migrationsWith();
  writeFileSync(join(migrations, '900-far.sql'), '');
  expect(() => openDatabase(':memory:', migrations)).toThrow('900-far.sql is out of sequence');
});

test('a record of a newer format is refused by every command, and left as it is', async () => {
  const { folder, home } = storedHome(NEWEST);
  const backup = homeAt(join(folder, 'backup'));
  await backUp(home.root, backup.root);
  for (const { database } of [home, backup]) openDatabase(database, migrationsWith('SELECT 1')).close();
  const before = readFileSync(home.database);

  for (const command of [
    () => startService({ home: home.root, port: 0 }),
    () => verifyHome(home.root),
    () => backUp(home.root, join(folder, 'second')),
    () => restore(backup.root, join(folder, 'restored')),
  ]) {
    await expect(command()).rejects.toMatchObject({
      code: 'home-invalid',
      message: expect.stringContaining(`has format ${NEWEST + 1}, and this Landgate reads formats up to ${NEWEST}`),
      next: 'Upgrade Landgate.',
    });
  }
  expect(readFileSync(home.database).equals(before)).toBe(true);
  expect(existsSync(join(folder, 'restored'))).toBe(false);
});

test('in a home of format 1, what a revoked instance had approved before has lapsed', () => {
  const { home } = storedHome(1);
  const stored = new Database(home.database);
  const revoke = stored.prepare("INSERT INTO events VALUES (NULL, ?, 'instance.revoked', 'human', ?, '{}', '')");
  for (const instance of ['cto', 'reviewer']) revoke.run(new Date().toISOString(), instance);
  stored.close();

  const database = openDatabase(home.database);
  const lapsed = (column: string, table: string) =>
    database.prepare(`SELECT ${column} FROM ${table} WHERE lapsed`).pluck().all();
  expect([lapsed('id', 'decisions'), lapsed('task', 'verdicts')]).toEqual([
    ['D-2', 'D-3'],
    ['T-2', 'T-3', 'T-4'],
  ]);
  database.close();
});

test('in a home of format 1, the comments of verdicts become threads, which can be answered', async () => {
  const { home, tokens } = storedHome(1);
  const stored = new Database(home.database);
  const comments = [
    { path: 'raised', line: 1, side: 'new', body: '["A list?"]' },
    { path: 'README', side: 'old', body: '12' },
  ];
  stored.prepare("UPDATE verdicts SET comments = ? WHERE task = 'T-4'").run(JSON.stringify(comments));
  stored.close();
  const service = await startService({ home: home.root, port: 0 });
  onTestFinished(() => service.stop());
  const call = connect({ url: service.url, token: tokens.human });

  await call('answer_thread', { thread: 'C-2', body: 'Yes.' });

  expect((await call('list_threads', { candidate: 'T-4' })).threads).toMatchObject([
    { thread: 'C-1', path: 'raised', line: 1, side: 'new', comments: [{ author: 'reviewer', body: '["A list?"]' }] },
    { thread: 'C-2', path: 'README', line: null, side: 'old', comments: [{ body: '12' }, { body: 'Yes.' }] },
  ]);
});

test.each(FORMATS)('every event in a home of format %i fits the declared kind, with no field left over', (format) => {
  const database = new Database(storedHome(format).home.database);
  const events = database.prepare<[], { kind: EventName; body: string }>('SELECT kind, body FROM events').all();
  database.close();

  expect(new Set(events.map(({ kind }) => kind)).size).toBeGreaterThan(15);
  for (const { kind, body } of events)
    expect(EVENTS[kind].body.parse(JSON.parse(body)), kind).toEqual(JSON.parse(body));
});
