import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readBusiness, requireHome } from '../../broker/settings/business-file.js';
import { now } from '../../broker/store/broker.js';
import { homeAt } from '../../protocol/home.js';
import { Refusal, type RefusalBody } from '../../protocol/refusal.js';
import { verifyHome } from '../verify/verify-home.js';
import { syncFolder } from './copy-files.js';
import { copyHome } from './copy-home.js';
import { entriesOf, fileRefusal, requireOutside } from './folders.js';
import { writeManifest } from './manifest.js';

type Backup = { backup: string; takenAt: string } & (
  | { head: string }
  /** What the home had wrong with it. The copy has the same, and is kept. */
  | { problem: RefusalBody }
);

async function examine(folder: string): Promise<{ head: string } | { problem: RefusalBody }> {
  try {
    readBusiness(homeAt(folder));
    return { head: (await verifyHome(folder)).head };
  } catch (error) {
    if (error instanceof Refusal) return { problem: error.toJSON() };
    throw error;
  }
}

/** Copies a home, served or not, to a new or empty folder, and verifies the copy. */
export async function backUp(homeFolder: string, folder: string): Promise<Backup> {
  const [home, backup] = [homeAt(homeFolder), homeAt(folder)];
  const takenAt = now();
  let begun = false;
  let damage: Refusal | undefined;
  try {
    requireHome(home);
    requireOutside(backup.root, home.root);
    if (entriesOf(backup.root).length > 0) {
      throw new Refusal('already-exists', `${backup.root} is not empty.`, { next: 'Name a new folder.' });
    }
    mkdirSync(backup.root, { recursive: true });
    chmodSync(backup.root, 0o700);
    begun = true;
    writeManifest(backup);
    [damage] = await copyHome(home, backup);
    await syncFolder(backup.root);
    writeManifest(backup, takenAt);
  } catch (error) {
    if (begun) for (const name of entriesOf(backup.root)) rmSync(join(backup.root, name), { recursive: true });
    throw fileRefusal(error) ?? error;
  }
  return { backup: backup.root, takenAt, ...(damage ? { problem: damage.toJSON() } : await examine(backup.root)) };
}
