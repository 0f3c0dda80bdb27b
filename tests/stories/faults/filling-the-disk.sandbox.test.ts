import { randomBytes } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LANDGATE } from '../../../scripts/local-service.js';
import { connect } from '../../../src/protocol/client.js';
import { approvedFiles, MAIN, until } from '../../git-socket/queue/steered-gate.js';
import { startTeam, type Team } from '../../support/team.js';
import { expectLandedOnce, serveApart, wrapGit } from './fault-rig.js';

const DISK_BYTES = 24 * 2 ** 20;

/** Serves a copy of the team's home from a small file system, which only the service's mount namespace has. */
async function onSmallDisk(team: Team) {
  const [human, lander, coder] = await Promise.all(['human', 'merge-gate', 'coder'].map(team.tokenOf));
  await team.stop();
  const disk = join(team.root, 'disk');
  mkdirSync(disk);
  const mount = ['--dev-bind', '/', '/', '--size', String(DISK_BYTES), '--tmpfs', disk];
  const script = `cp -a "$0" '${disk}/home' && ln -s /proc/$$/root'${disk}' '${team.root}/seen' && exec "$@"`;
  const service = serveApart(join(disk, 'home'), {
    command: ['bwrap', ...mount, 'sh', '-c', script, team.home.root, process.execPath, LANDGATE],
  });
  const url = String(await service.url);
  const seen = join(team.root, 'seen');
  return {
    human: connect({ url, token: human }),
    lander: connect({ url, token: lander }),
    remote: `${url.replace('//', `//coder:${coder}@`)}/git/app.git`,
    fill: async () => {
      // A gate's checkout is removed after its run, which would make room again.
      await until(() => expect(readdirSync(join(seen, 'home', 'scratch'))).toEqual([]));
      expect(() => writeFileSync(join(seen, 'filler'), Buffer.alloc(DISK_BYTES))).toThrow('ENOSPC');
    },
    free: () => rmSync(join(seen, 'filler')),
    /** Puts the home, as it is now, where the team's checks look. */
    copyBack: () => {
      rmSync(team.home.root, { recursive: true });
      const filter = (path: string) => !/\.(sock|writers|db-shm)$|\/scratch$|\.git\.lock$/.test(path);
      cpSync(join(seen, 'home'), team.home.root, { recursive: true, filter });
    },
  };
}

test('a disk that fills during a push, a gate or a landing gives a clear error, and the record and git still agree', async () => {
  const git = wrapGit();
  const team = await startTeam({ gate: `test ! -e hungry || head -c ${DISK_BYTES} /dev/zero > output` });
  const [hungry, first, second] = await approvedFiles(team, 'hungry', 'first', 'second');
  const checkout = await team.clone();
  await checkout.commit({ large: randomBytes(DISK_BYTES) });
  const { human, lander, remote, fill, free, copyBack } = await onSmallDisk(team);
  const land = ({ task, decision }: typeof first, wait = true) => lander('land_work', { task, decision, wait });

  const tooLarge = await checkout.attempt('push', remote, 'HEAD:refs/heads/large');
  expect(tooLarge).toMatchObject({ ok: false, stderr: expect.stringContaining('landgate: disk-full') });

  await expect(land(hungry)).rejects.toMatchObject({
    code: 'gate-unavailable',
    message: expect.stringContaining('is full'),
  });

  await fill();
  const small = await checkout.attempt('push', remote, 'HEAD~:refs/heads/small');
  expect(small).toMatchObject({ ok: false, stderr: expect.stringContaining('landgate: disk-full') });
  await expect(land(first)).rejects.toMatchObject({ code: 'disk-full' });
  await expect(human('pause_branch', MAIN)).rejects.toMatchObject({ code: 'disk-full' });
  free();

  const moments = new Map([
    [first, 'hold'],
    [second, 'answer=$(echo "$request" | ask); hold; echo "$answer"; exit'],
  ]);
  for (const [work, lines] of moments) {
    git.misbehave(lines);
    const { landing } = await land(work, false);
    await git.held();
    await fill();
    git.letGo();
    await expect(human('revoke_decision', { decision: work.decision, reason: 'No.' })).rejects.toMatchObject({
      code: 'disk-full',
    });
    free();
    expect(await human('show_landing', { landing, wait: true })).toMatchObject({ state: 'landed' });
  }

  copyBack();
  await expectLandedOnce(team, [first, second]);
  expect(await team.bare.git('branch', '--list', 'large', 'small')).toBe('');
  await team.bare.git('fsck', '--strict');
});
