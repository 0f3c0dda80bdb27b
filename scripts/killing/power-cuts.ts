import { join } from 'node:path';
import { QUEUE_REFS } from '../../src/git-socket/repository/gate-refs.js';
import { type ChaosOptions, type Fault, runChaos } from './chaos.js';
import { LoopDisk } from './loop-disk.js';
import { type Unsynced, withoutSyncs } from './no-syncs.js';
import type { Report } from './report.js';
import { git, type Scene } from './scene.js';

/** It runs after each cut, since a later gc could remove the damage. */
async function checkObjects({ env, served }: Scene): Promise<void> {
  // A gc that is cut off after its prune leaves git's cache of the commit graph out of date, until the next gc.
  const fsck = ['-c', 'core.commitGraph=false', 'fsck', '--strict', '--no-dangling'];
  await git(env, served, fsck).catch((error: Error & { stdout: string; stderr: string }) => {
    const lines = `${error.stdout}\n${error.stderr}`.split('\n').filter(Boolean);
    // These refs are not synced, and the next start removes those that are empty.
    if (lines.length === 0 || !lines.every((line) => line.includes(`${QUEUE_REFS}/`))) throw error;
  });
}

/** As `runChaos`, on a disk of its own that loses all that was not synced at each kill. */
export async function runPowerCuts(folder: string, options: ChaosOptions, unsynced?: Unsynced): Promise<Report> {
  const env = unsynced && withoutSyncs(folder, unsynced);
  const disk = await LoopDisk.make(folder);
  const fault: Fault = {
    home: join(disk.folder, 'home'),
    env,
    async strike(service, scene) {
      service.signal('SIGKILL', 'group');
      await Promise.all([disk.cutPower(), service.ended]);
      await disk.mount();
      await checkObjects(scene);
    },
  };
  const report = await runChaos(folder, { ...options, fault }).catch(async (error: unknown) => {
    await disk.unmount().catch(console.error);
    throw error;
  });
  await disk.unmount();
  return report;
}
