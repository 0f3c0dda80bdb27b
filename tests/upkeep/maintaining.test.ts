import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { looseRefsIn, TOLERATED } from '../../src/upkeep/maintenance/pack-repository.js';
import { verifyHome } from '../../src/upkeep/verify/verify-home.js';
import { refsOf } from '../git-socket/push/refused-push.js';
import { steeredTeam, until } from '../git-socket/queue/steered-gate.js';
import { setLimits } from '../support/limits.js';
import { scratchFolder, startTeam } from '../support/team.js';

const tolerateNothing = () => setLimits(TOLERATED, { looseRefs: 0, looseObjects: 0 });
const pass = (seconds: number) => vi.advanceTimersByTime(seconds * 1000);

beforeEach(() => void vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] }));
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test('refs are packed within seconds of passing the threshold, and a failure is tried again', async () => {
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  const gitDir = team.bare.folder;
  pass(5);
  await team.restart();
  expect(existsSync(join(gitDir, 'refs/candidates/T-1/1'))).toBe(true);

  for (let n = 0; n < TOLERATED.looseRefs; n++) writeFileSync(join(gitDir, `refs/heads/b${n}`), `${work.commit}\n`);
  const refs = await refsOf(team);
  mkdirSync(join(gitDir, 'packed-refs.new'));
  pass(5);
  await team.land(await team.approved({ b: 'b' }));
  expect(await looseRefsIn(gitDir)).toBeGreaterThan(TOLERATED.looseRefs);

  rmSync(join(gitDir, 'packed-refs.new'), { recursive: true });
  await until(async () => {
    pass(5);
    expect(await looseRefsIn(gitDir)).toBe(0);
  });
  const kept = refs.split('\n').filter((line) => !line.endsWith('/main'));
  expect((await refsOf(team)).split('\n')).toEqual(expect.arrayContaining(kept));
  await team.land(work);
  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: 2 }]);
});

test('packing all the time loses no candidate and no object, and fails no push or landing', async () => {
  tolerateNothing();
  const team = await startTeam();
  const checkout = await team.clone();
  const dropped = await team.submit({ dropped: 'dropped' });
  await team.human.task_close({ task: dropped.task, reason: 'Not needed' });
  const unreachable = await team.bare.git('commit-tree', 'main^{tree}', '-m', 'Being merged');

  let working = true;
  const packing = (async () => {
    while (working) {
      pass(300);
      await new Promise((resolve) => setTimeout(resolve, 25));
    }
  })();
  try {
    await checkout.git('push', 'origin', `:${dropped.branch}`);
    for (const name of 'abc') {
      const work = await team.approved({ [name]: name });
      await Promise.all([team.land(work), checkout.git('push', 'origin', `:${work.branch}`)]);
    }
    await until(async () => expect(await team.bare.git('count-objects')).toMatch(/^0 objects/));
  } finally {
    working = false;
    await packing;
  }

  expect((await team.human.read_trail({ kind: 'branch.drifted' })).events).toEqual([]);
  await team.stop();
  expect(await team.bare.git('show', `${dropped.ref}:dropped`)).toBe('dropped');
  expect(await team.bare.git('cat-file', '-t', unreachable)).toBe('commit');
  await team.bare.git('fsck', '--strict');
  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: 3 }]);
});

test('a repack that never ends holds up no landing, no packing of refs and no stop', async () => {
  tolerateNothing();
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  const bin = scratchFolder();
  const git = execFileSync('sh', ['-c', 'command -v git']).toString().trim();
  const script = `case "$*" in *" repack "*) touch ${bin}/repacking; exec sleep 600;; esac; exec ${git} "$@"`;
  writeFileSync(join(bin, 'git'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  pass(300);
  await until(() => expect(readdirSync(bin)).toContain('repacking'));

  expect(await team.land(work)).toMatchObject({ state: 'landed' });
  await until(async () => {
    pass(5);
    expect(await looseRefsIn(team.bare.folder)).toBe(0);
  });
  await team.stop();
});

test('old logs and scraps go, the oldest logs first once they take too much room, and what is in use stays', async () => {
  const team = await steeredTeam();
  const { landing } = await team.land(await team.approved({ a: 'a' }), false);
  await team.slotOf('G-1');
  const [inUse] = readdirSync(team.home.scratch).filter((name) => name.startsWith('G-1-'));
  const files: [path: string, days: number, stays: boolean, gibibytes?: number][] = [
    ['logs/G-1.log', 50, true],
    ['logs/G-20.log', 1, true, 3],
    ['logs/R-21.log', 2, true],
    ['logs/G-22.log', 3, false, 2],
    ['logs/notes.txt', 90, true],
    [`scratch/${inUse}`, 2, true],
    ['scratch/G-20-recent', 0.5, true],
    ['scratch/R-21-left', 2, false],
    ['repos/app.git/objects/pack/tmp_pack_recent', 0.5, true],
    ['repos/app.git/objects/pack/tmp_pack_left', 2, false],
  ];
  async function expectAfterTidying(table: typeof files) {
    for (const [path, days, , gibibytes] of table) {
      const [file, at] = [join(team.home.root, path), Date.now() / 1000 - days * 86_400];
      mkdirSync(dirname(file), { recursive: true });
      if (!existsSync(file)) writeFileSync(file, '');
      // A sparse file takes no room.
      if (gibibytes) truncateSync(file, gibibytes * 2 ** 30);
      utimesSync(file, at, at);
    }
    await until(() => {
      pass(300);
      const found = table.map(([path]) => [path, existsSync(join(team.home.root, path))]);
      expect(found).toEqual(table.map(([path, , stays]) => [path, stays]));
    });
  }
  await expectAfterTidying(files);

  team.letGo();
  expect(await team.human.show_landing({ landing, wait: true })).toMatchObject({ state: 'landed' });
  await expectAfterTidying([
    ['logs/G-1.log', 31, false],
    ['logs/R-21.log', 31, false],
    ['logs/G-20.log', 29, true],
  ]);
  expect(await team.human.read_gate_log({ run: 'G-1' })).toMatchObject({ state: 'green', cursor: null });
});
