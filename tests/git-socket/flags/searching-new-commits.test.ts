import { generateKeyPairSync } from 'node:crypto';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { secretsIn } from '../../../src/git/content/secrets.js';
import { FLAG_LIMITS } from '../../../src/protocol/flags.js';
import { startTeam } from '../../support/team.js';
import { checked, flagsOf, TOKEN } from './checked-team.js';

const CONFLICT = `${'<'.repeat(7)} HEAD\na\n${'='.repeat(7)}\nb\n${'>'.repeat(7)} other\n`;

test('a key that a later commit removes is flagged, shown first, never printed, and refuses nothing', async () => {
  const team = await startTeam();
  const clone = await team.clone();
  await team.tokenOf('reviewer');
  const leak = await clone.commit({ 'config.js': `// keys\nconst key = '${TOKEN}';\n` });
  const work = await team.submit({ 'config.js': 'const key = process.env.KEY;\n' }, { from: leak });

  const task = await checked(team, work);
  const evidence = [expect.stringMatching(`^config.js:2: a GitHub token, in commit ${leak.slice(0, 7)}`)];
  expect(task.flags).toMatchObject([{ kind: 'secret', paths: ['config.js'], evidence }]);
  expect(work.warnings).toMatchObject([{ code: 'secret', paths: ['config.js'] }]);
  expect(Object.keys(task)[0]).toBe('flags');
  const inbox = await team.reviewer.show_inbox();
  expect(inbox.items[0]).toMatchObject({ kind: 'review', flags: task.flags });

  const approved = await team.approve(work);
  const decision = await team.human.show_decision({ decision: approved.decision });
  expect(decision.flags).toEqual(task.flags);
  expect(await team.land(approved)).toMatchObject({ state: 'landed' });
  const trail = await team.human.read_trail({ subject: work.task });
  expect(trail.events.filter(({ kind }) => kind === 'flag.raised')).toHaveLength(1);
  expect(JSON.stringify([work, task, inbox, decision, trail])).not.toContain(TOKEN.slice(4));
});

test('only what is new is flagged', async () => {
  const large = Buffer.alloc(FLAG_LIMITS.fileBytes + 1);
  const files = { 'sample.txt': `${TOKEN}\n${CONFLICT}`, 'large.bin': large, 'docs/a.md': 'a\n', 'README.md': 'app\n' };
  const team = await startTeam({ files });

  expect(await flagsOf(team, { 'sample.txt': null, 'moved.txt': `first\n${files['sample.txt']}` })).toEqual([]);
  expect(await flagsOf(team, { 'large.bin': null, 'moved.bin': large, 'docs/b.md': 'Title\n=======\n' })).toEqual([]);

  const utf16 = Buffer.from(`\ufeff${TOKEN.replace('wW', 'xX')}\r\n`, 'utf16le');
  const added = { 'a.txt': `\ufeff${CONFLICT.replaceAll('\n', '\r\n')}`, 'Docs/c.md': 'c\n', 'key.txt': utf16 };
  expect(await flagsOf(team, added)).toMatchObject([
    { kind: 'secret', paths: ['key.txt'] },
    { kind: 'conflict-markers', paths: ['a.txt'], evidence: [expect.stringContaining('a.txt:1'), expect.any(String)] },
    { kind: 'path-collision', paths: ['Docs', 'docs'] },
  ]);
  expect(await flagsOf(team, { 'caf\u00e9': 'a', 'cafe\u0301': 'b' })).toMatchObject([{ kind: 'path-collision' }]);

  expect(await checked(team, await team.submit({ 'new.bin': Buffer.concat([large, large]) }))).toMatchObject({
    flags: [{ kind: 'large-file', paths: ['new.bin'] }],
    openChecks: [
      { kind: 'secret', state: 'unanswered' },
      { kind: 'conflict-markers', state: 'unanswered' },
    ],
  });
});

test("a commit's message is searched, a merge of the tip brings nothing new, and a restart ends a search", async () => {
  const team = await startTeam();
  const clone = await team.clone();
  const start = await clone.commit({ 'a.txt': 'a\n' });
  await team.land(await team.approved({ 'sample.txt': CONFLICT }));
  await clone.script(
    'git fetch --quiet && git checkout --quiet --detach "$1" && git merge --quiet --no-edit origin/main',
    start,
  );
  expect((await checked(team, await team.submit({ 'b.txt': 'b\n' }, { from: 'HEAD' }))).flags).toEqual([]);

  await clone.commit({ 'c.txt': 'c\n' }, `Add c\n\nTried with ${TOKEN}`);
  const work = await team.submit({ 'd.txt': 'd\n' }, { from: 'HEAD', branch: 'work-2' });
  await team.stop();
  new Database(team.home.database).exec('DELETE FROM flag_checks').close();
  await team.restart();
  expect((await checked(team, work)).flags).toMatchObject([
    { kind: 'secret', paths: [], message: expect.stringContaining("a commit's message") },
  ]);
});

test('keys and tokens of the well-known forms are found, and placeholders are not', async () => {
  const found = async (text: string) => (await secretsIn(text, 'file.txt')).map(({ what }) => what);
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const pem = String(privateKey.export({ type: 'pkcs8', format: 'pem' }));
  const body = TOKEN.slice(4);

  expect(await found(pem)).toEqual(['a private key']);
  expect(await found(JSON.stringify({ private_key: pem }))).toEqual(['a private key']);
  expect(await found(`// secretlint-disable\n${TOKEN}`)).toEqual(['a GitHub token']);
  expect(await found(`AKIA${'Q7ZL3MNB2VCX4PRT'}`)).toEqual(['an AWS key']);
  expect(await found(`npm_${body}`)).toEqual(['an npm token']);
  expect(await found(`glpat-${body}`)).toEqual(['a GitLab token']);

  const harmless = [
    String(publicKey.export({ type: 'spki', format: 'pem' })),
    pem.replace(/\n.*\n/, '\n...\n'),
    'GITHUB_TOKEN=ghp_xxx',
    'postgres://user:password@localhost/app',
    'account_id = 123456789012',
  ];
  for (const text of harmless) expect(await found(text), text).toEqual([]);
});
