import { existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { examineWreck } from '../../../scripts/killing/wreck.js';
import { LANDGATE } from '../../../scripts/local-service.js';
import { Unreachable } from '../../../src/protocol/client.js';
import { approvedFiles, endsOf, enqueue, MAIN, until } from '../../git-socket/queue/steered-gate.js';
import { startTeam } from '../../support/team.js';
import { expectLandedOnce, moveApart, recorded, serveApart, wrapGit } from './fault-rig.js';

const TRIPWIRE = new URL('tripwire.js', import.meta.url).href;

test('a kill before any write of a landing leaves it landed and spent, or queued again, or never asked for', async () => {
  const team = await startTeam({ gate: 'true' });
  const works = [];
  const wrecks: string[] = [];
  for (let write = 1; wrecks.at(-1) !== 'landed'; write++) {
    const work = await team.approved({ [`${write}.txt`]: 'text' });
    works.push(work);
    const service = await moveApart(team, {
      command: [process.execPath, '--import', TRIPWIRE, LANDGATE],
      env: { ...process.env, KILL_BEFORE: String(write) },
    });
    await service.land(work).catch((error) => expect(error).toBeInstanceOf(Unreachable));
    // The last one lands before its number comes up, and is killed after the record.
    service.signal('SIGKILL');
    expect(await service.ended).toBe('SIGKILL');

    const [state = 'not asked'] = recorded(team, 'SELECT state FROM landings WHERE task = ?', work.task);
    const [spent] = recorded(team, "SELECT state = 'consumed' FROM decisions WHERE id = ?", work.decision);
    expect(spent).toBe(Number(state === 'landed'));
    wrecks.push((await examineWreck(team.home)).at(-1) ?? String(state));

    await team.restart();
    if (state === 'not asked') await team.land(work);
    const [landing] = recorded(team, 'SELECT id FROM landings WHERE task = ?', work.task);
    expect(await endsOf(team, [String(landing)])).toEqual(['landed']);
    await expect(team.land(work)).rejects.toMatchObject({ code: 'decision-consumed' });
    await expectLandedOnce(team, works);
  }
  expect([...new Set(wrecks)]).toEqual([
    'not asked',
    'queued',
    'gate',
    'gating',
    'intent',
    'unrecorded-move',
    'landed',
  ]);
}, 300_000);

test('a batch whose git child outlives the service is recorded once, and only after that child has gone', async () => {
  const git = wrapGit();
  const team = await startTeam();
  const works = await approvedFiles(team, 'a', 'b', 'c');
  await team.human.pause_branch(MAIN);
  await enqueue(team, works);
  const before = await team.tip();
  const first = await moveApart(team);
  git.misbehave('hold; echo "$request" | ask >/dev/null; exit');
  await first.human('resume_branch', MAIN);
  await git.held();
  first.signal('SIGKILL');
  await first.ended;

  const log = join(team.root, 'second.log');
  const second = serveApart(team.home.root, { log: openSync(log, 'w') });
  await until(() => expect(readFileSync(log, 'utf8')).toContain('waiting for the git processes of an earlier service'));
  expect(await examineWreck(team.home)).toEqual(['intent', 'batch-intent']);
  expect(await team.tip()).toBe(before);

  git.letGo();
  await second.url;
  await until(() => expectLandedOnce(team, works));
});

test('the locks that a kill leaves behind are cleared by the next start, which lands', async () => {
  const git = wrapGit();
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  const service = await moveApart(team);
  git.misbehave('{ printf "%s\\n" start "$update" prepare; hold; } | ask >/dev/null');
  const { landing } = await service.land(work, false);
  const locks = ['refs/heads/main.lock', 'HEAD.lock', '../app.git.lock'].map((name) => join(team.bare.folder, name));
  await until(() => expect(locks.filter(existsSync)).toEqual(locks));
  service.signal('SIGKILL', 'group');
  await service.ended;
  expect(locks.filter(existsSync)).toEqual(locks);
  const ofGc = [
    'packed-refs.lock',
    'objects/maintenance.lock',
    'objects/info/commit-graph.lock',
    'objects/info/commit-graphs/commit-graph-chain.lock',
    'objects/pack/multi-pack-index.lock',
  ].map((name) => join(team.bare.folder, name));
  mkdirSync(join(team.bare.folder, 'objects/info/commit-graphs'));
  for (const lock of ofGc) writeFileSync(lock, '');

  await team.restart();

  expect(await endsOf(team, [landing])).toEqual(['landed']);
  await expectLandedOnce(team, [work]);
  expect(ofGc.filter(existsSync)).toEqual([]);
});

test('a second service on the same home is refused and touches nothing, also while the first is stopped', async () => {
  const git = wrapGit();
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  const first = await moveApart(team);
  git.misbehave('hold');
  const landing = first.land(work);
  await git.held();
  const lock = join(team.bare.folder, 'refs/heads/busy.lock');
  writeFileSync(lock, '');
  const look = () => ({
    locks: [lock, `${team.bare.folder}.lock`, team.home.socket].map(existsSync),
    address: readFileSync(team.home.address, 'utf8'),
    intents: recorded(team, 'SELECT intent FROM intents'),
    events: recorded(team, 'SELECT hash FROM events'),
  });
  const before = look();

  await expect(team.restart()).rejects.toMatchObject({ code: 'home-in-use' });
  first.signal('SIGSTOP');
  await expect(team.restart()).rejects.toMatchObject({ code: 'home-in-use' });
  expect(before).toMatchObject({ locks: [true, true, true], intents: [expect.any(String)] });
  expect(look()).toEqual(before);

  first.signal('SIGCONT');
  git.letGo();
  expect(await landing).toMatchObject({ state: 'landed' });
  await expectLandedOnce(team, [work]);
});
