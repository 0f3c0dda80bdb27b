import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { writeCommit } from '../../../src/git/write-commit.js';
import { startSigning } from '../../../src/upkeep/verify/signing-key.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { scratchFolder, startTeam, type Team } from '../../support/team.js';
import { moveByHand } from '../../upkeep/record-editing.js';
import { approvedFiles, endsOf, enqueue, MAIN, runLines, steeredTeam, until } from './steered-gate.js';

vi.mock('../../../src/git/write-commit.js', { spy: true });
const real = await vi.importActual<typeof import('../../../src/git/write-commit.js')>(
  '../../../src/git/write-commit.js',
);
afterEach(() => void vi.mocked(writeCommit).mockReset());

const LINES = 'one\ntwo\nthree\nfour\nfive\n';
const READS_ITS_HISTORY = 'git rev-list --objects HEAD';

async function pinsOf({ bare }: Team) {
  return (await bare.git('for-each-ref', '--format=%(objectname)', 'refs/queue')).split('\n');
}

const untilOnlyTheTipIsPinned = (team: Team) =>
  until(async () => expect(await pinsOf(team)).toEqual([await team.tip()]));

const removeLoose = ({ bare }: Team, id: string) => rmSync(join(bare.folder, 'objects', id.slice(0, 2), id.slice(2)));

/** Approved work whose merge makes a file, a folder and a tree that no ref has. */
async function needingAMerge(team: Team) {
  const work = await team.approved({ 'src/text': `${LINES}six\n` });
  await team.land(await team.approved({ 'src/text': `zero\n${LINES}` }));
  return work;
}

async function expectMergedAndWhole(team: Team) {
  await team.bare.git('fsck', '--strict');
  expect(await team.fileAt('src/text')).toBe(`zero\n${LINES}six`);
}

test('a chain lands after a gc, a repack and a prune during its gate, with a submit in between', async () => {
  const team = await steeredTeam({}, {}, READS_ITS_HISTORY);
  const landings = await enqueue(team, await approvedFiles(team, 'a', 'b'));
  await team.slotOf('G-1');

  await team.bare.git('gc', '--prune=now');
  await team.submit({ c: 'c' });
  await team.bare.git('repack', '-ad');
  await team.bare.git('prune');
  expect((await team.bare.attempt('pack-refs', '--all')).stderr).toContain('direct-push');
  team.letGo();

  expect(await endsOf(team, landings)).toEqual(['landed', 'landed']);
  expect(await runLines(team)).toEqual(['landing T-1/1 green', 'landing T-2/1 green']);
  await untilOnlyTheTipIsPinned(team);
  await team.bare.git('fsck', '--strict');
  await team.restart();
  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: 2 }]);
});

test('an early run, a try and a try that waits for a slot keep their commits until they end', async () => {
  const team = await steeredTeam({ early: true }, {}, READS_ITS_HISTORY);
  const [a, b] = [await team.submit({ a: 'a' }), await team.submit({ b: 'b' })];
  await team.slotOf('G-1');
  await team.bare.git('gc', '--prune=now');
  team.letGo('G-1');
  await team.slotOf('G-2');
  const tries = [await team.coder.try_gate({ candidate: a.candidate })];
  await team.slotOf(tries[0].run);
  tries.push(await team.coder.try_gate({ candidate: b.candidate }));

  await team.bare.git('gc', '--prune=now');
  team.letGo();

  for (const run of ['G-1', ...tries.map(({ run }) => run)])
    expect(await team.human.show_gate_run({ run, wait: true })).toMatchObject({ state: 'green' });
  await untilOnlyTheTipIsPinned(team);
});

test('a prune between a write and its ref only makes the queue build again', async () => {
  const team = await startTeam({ gate: READS_ITS_HISTORY, files: { 'src/text': LINES } });
  const work = await needingAMerge(team);
  const windows = ['after the throwaway commit', 'after the tree', 'after the commit'];
  vi.mocked(writeCommit).mockImplementation(async (gitDir, commit) => {
    const isLanding = commit.message.includes('Landgate-Task');
    const pruneIf = async (window: string, isNow: boolean) => {
      if (isNow && windows[0] === window && windows.shift()) await team.bare.git('prune');
    };
    const pruned = windows.length;
    await pruneIf('after the tree', isLanding);
    const written = await real.writeCommit(gitDir, commit);
    await pruneIf('after the throwaway commit', !isLanding);
    await pruneIf('after the commit', isLanding && windows.length === pruned);
    return written;
  });

  expect(await team.land(work)).toMatchObject({ state: 'landed' });

  expect(windows).toEqual([]);
  await expectMergedAndWhole(team);
});

test.each(['', '^{tree}', ':src', ':src/text'])(
  'a branch never moves to a commit that has lost the object COMMIT%s since its run began',
  async (part) => {
    const team = await steeredTeam({}, { files: { 'src/text': LINES } });
    team.letGo('G-1');
    const landings = await enqueue(team, [await needingAMerge(team)]);
    await team.slotOf('G-2');
    const { commit } = await team.human.show_gate_run({ run: 'G-2' });

    removeLoose(team, await team.bare.git('rev-parse', commit + part));
    team.letGo();

    expect(await endsOf(team, landings)).toEqual(['landed']);
    await untilOnlyTheTipIsPinned(team);
    await team.bare.git('rev-list', '--objects', 'main');
    expect(await team.fileAt('src/text')).toBe(`zero\n${LINES}six`);
  },
);

test('a signed landing survives a gc that listed the refs before the landing began', async () => {
  const team = await startTeam({ files: { 'src/text': LINES } });
  await startSigning(team.home);
  const work = await needingAMerge(team);
  await team.bare.git('repack', '-ad');
  writeFileSync(join(team.bare.folder, 'gc.pid'), '');

  await team.land(work);

  // Such a gc takes every loose object for garbage.
  const objects = join(team.bare.folder, 'objects');
  for (const name of readdirSync(objects).filter(({ length }) => length === 2))
    rmSync(join(objects, name), { recursive: true });
  await expectMergedAndWhole(team);
  expect(await team.bare.git('cat-file', 'commit', 'main')).toContain('gpgsig');
});

test('the file of a gc that was killed long ago makes the service write no packs', async () => {
  const team = await startTeam();
  const packs = () => readdirSync(join(team.bare.folder, 'objects/pack'));
  const [file, then, before] = [join(team.bare.folder, 'gc.pid'), new Date(Date.now() - 13 * 3_600_000), packs()];
  writeFileSync(file, '');
  utimesSync(file, then, then);

  await team.land(await team.approved({ a: 'a' }));

  expect(packs()).toEqual(before);
});

/** Approved work whose landing must run `first`, and then regenerates `index` as "ab". */
async function needingARegeneration(first: string) {
  const merges = [{ paths: ['index'], with: 'regenerate', run: `${first}; cat a b > index` }];
  const team = await startTeam({ files: { index: 'start' }, project: { merges } });
  const work = await team.approved({ b: 'b', index: 'b' });
  await team.land(await team.approved({ a: 'a', index: 'a' }));
  return { team, work };
}

test('a gc leaves the merge on which a command is regenerating files', async () => {
  const folder = scratchFolder();
  const { team, work } = await needingARegeneration(
    `echo >> '${folder}/begun'; until [ -e '${folder}/go' ]; do sleep 0.05; done`,
  );
  const landing = team.land(work);
  await until(() => expect(existsSync(join(folder, 'begun'))).toBe(true));
  // A step of the queue, which drops the pins that are not in use.
  await team.submit({ c: 'c' });

  await team.bare.git('gc', '--prune=now');
  writeFileSync(join(folder, 'go'), '');

  expect(await landing).toMatchObject({ state: 'landed' });
  expect([await team.fileAt('index'), readFileSync(join(folder, 'begun'), 'utf8')]).toEqual(['ab', '\n']);
  await untilOnlyTheTipIsPinned(team);
});

test('such a merge is made again if a prune takes it before its pin', async () => {
  const { team, work } = await needingARegeneration('true');
  let prunes = 0;
  vi.mocked(writeCommit).mockImplementation(async (gitDir, commit) => {
    const written = await real.writeCommit(gitDir, commit);
    if (commit.message === 'Merge T-1/1\n' && prunes++ === 0) await team.bare.git('prune');
    return written;
  });

  await team.land(work);

  expect([await team.fileAt('index'), prunes]).toEqual(['ab', 2]);
});

test('a gc leaves the tip that a branch has drifted from, also once the drift is accepted', async () => {
  const team = await startTeam();
  const start = await team.tip();
  await team.land(await team.approved({ a: 'a' }));
  const landed = await team.tip();
  const rewindAndCollect = async () => {
    await moveByHand(team.bare, start);
    await team.restart();
    await team.bare.git('gc', '--prune=now');
  };

  await rewindAndCollect();
  await team.human.reconcile({ ...MAIN, choice: 'restore', reason: 'A mistake' });
  expect(await team.fileAt('a')).toBe('a');

  await rewindAndCollect();
  await team.human.reconcile({ ...MAIN, choice: 'accept', reason: 'Meant' });
  await team.land(await team.approved({ b: 'b' }));
  await until(async () => expect(await pinsOf(team)).toEqual([landed, await team.tip()].sort()));
});

test("a start clears an earlier service's pins, also one that a power cut left empty, and pins the tip", async () => {
  const team = await startTeam();
  const { commit } = await team.submit({ a: 'a' });
  await untilOnlyTheTipIsPinned(team);
  await team.stop();
  const pins = join(team.bare.folder, 'refs/queue');
  rmSync(join(pins, await team.tip()));
  writeFileSync(join(pins, commit), `${commit}\n`);
  writeFileSync(join(pins, '1'.repeat(40)), '');

  await team.restart();

  await untilOnlyTheTipIsPinned(team);
  await team.bare.git('gc', '--prune=now');
});

test('no ref is deleted by a git that does not sync, since a deletion rewrites packed-refs', async () => {
  const folder = scratchFolder();
  const [git, heard] = [execFileSync('sh', ['-c', 'command -v git']).toString().trim(), join(folder, 'unsynced')];
  const listening = `case "$*" in *fsync=none*update-ref*) tee -a '${heard}' | '${git}' "$@" ;; *) exec '${git}' "$@" ;; esac`;
  writeFileSync(join(folder, 'git'), `#!/bin/sh\n${listening}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const team = await startTeam();

  await team.land(await team.approved({ a: 'a' }));

  await untilOnlyTheTipIsPinned(team);
  expect(new Set(readFileSync(heard, 'utf8').match(/^(update|delete)/gm))).toEqual(new Set(['update']));
});
