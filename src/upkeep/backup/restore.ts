import { chmodSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readBusiness } from '../../broker/settings/business-file.js';
import { now } from '../../broker/store/broker.js';
import { openBroker } from '../../broker/store/open-broker.js';
import { lockHome } from '../../broker/store/home-lock.js';
import { GitSocket } from '../../git-socket/git-socket.js';
import type { Log } from '../../git-socket/repository/log.js';
import { recover } from '../../git-socket/repository/recovery.js';
import type { Repository } from '../../git-socket/repository/repository.js';
import { type Home, homeAt } from '../../protocol/home.js';
import type { DecisionId, TokenId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { verifyHome } from '../verify/verify-home.js';
import { syncFolder, syncToDisk } from './copy-files.js';
import { copyHome } from './copy-home.js';
import { entriesOf, fileRefusal, requireOutside } from './folders.js';
import { readManifest } from './manifest.js';
import { haltBranches, keepPersonIn, type Login, recordRestore } from './record-restore.js';
import { findSinceBackup, type SinceBackup, skipIssuedIds } from './since-backup.js';

const STAGE = 'restoring';
const ANOTHER_OR_FORCE = 'Choose another backup, or take this one as it is with --force.';
const QUIET: Log = { info() {}, warn() {}, error() {} };

interface RestoreOptions {
  /** Set aside what the home holds. */
  replace?: boolean;
  /** Take a backup that fails `verify`. */
  force?: boolean;
  /** A person who is to get a new token. */
  tokenFor?: string;
}

interface Changes {
  /** Whether the record that was replaced told which ids were issued and which tokens revoked. */
  pastKnown: boolean;
  voided: DecisionId[];
  revoked: TokenId[];
  login: Login | null;
  paused: { project: string; branch: string }[];
}

interface Restored extends Changes {
  home: string;
  takenAt: string;
  /** Where the home's earlier contents now lie. */
  replaced: string | null;
}

/** It comes before recovery, which may itself issue ids. */
function skipIdsSinceBackup(stage: Home, replacedRecord: string, takenAt: string): SinceBackup {
  const broker = openBroker(stage, readBusiness(stage));
  try {
    const since = findSinceBackup(broker, replacedRecord, takenAt);
    broker.atomically(() => skipIssuedIds(broker, since));
    return since;
  } finally {
    broker.close();
  }
}

async function recoverIfSound(repository: Repository): Promise<void> {
  await recover(repository).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.code !== 'project-unavailable') throw error;
  });
}

/** Recovering the copy settles a landing that the backup caught half way, before its decision could be voided. */
async function makeSafe(stage: Home, replacedRecord: string, takenAt: string, tokenFor?: string): Promise<Changes> {
  const since = skipIdsSinceBackup(stage, replacedRecord, takenAt);
  const socket = await GitSocket.open(stage, QUIET);
  try {
    await Promise.all(socket.listed().map(recoverIfSound));
    const recorded = recordRestore(socket.broker, takenAt, since);
    // Halting writes only to the record, and a project that is out of service must come back halted too.
    const known = socket.listed().filter(({ project }) => socket.broker.business.projects.has(project));
    const paused = await Promise.all(known.map((repository) => repository.withLock(haltBranches, async () => {})));
    return { pastKnown: since.known, ...recorded, login: keepPersonIn(socket.broker, tokenFor), paused: paused.flat() };
  } finally {
    await socket.close();
  }
}

function contentsOf({ root, lock }: Home): string[] {
  return entriesOf(root).filter((name) => name !== STAGE && name !== basename(lock) && !name.startsWith('replaced-'));
}

/**
 * The home may be a mount point, so its contents move and it stays. No service starts without business.json, which
 * leaves first and comes last.
 */
function swapIn(home: Home, stage: Home): string | null {
  const businessFirst = (of: Home): string[] =>
    contentsOf(of).sort((a, b) => Number(b === 'business.json') - Number(a === 'business.json'));
  const old = businessFirst(home);
  const replaced = old.length > 0 ? join(home.root, `replaced-${now().replaceAll(':', '-')}`) : null;
  if (replaced) {
    mkdirSync(replaced);
    for (const name of old) renameSync(join(home.root, name), join(replaced, name));
  }
  for (const name of businessFirst(stage).reverse()) renameSync(join(stage.root, name), join(home.root, name));
  return replaced;
}

function requireRoom(home: Home, replace: boolean): void {
  if (contentsOf(home).length === 0) return;
  const parts = [home.business, home.database, home.lock, join(home.root, STAGE)];
  if (!parts.some((path) => existsSync(path))) {
    throw new Refusal('home-invalid', `${home.root} is neither empty nor a Landgate home.`, { next: 'Check --home.' });
  }
  if (replace) return;
  throw new Refusal('already-exists', `${home.root} is already a Landgate home.`, {
    next: 'Add --replace, which sets its contents aside and deletes nothing.',
  });
}

async function requireSound(backup: Home): Promise<void> {
  await verifyHome(backup.root).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.code !== 'verify-failed') throw error;
    throw Refusal.from({ ...error.toJSON(), next: ANOTHER_OR_FORCE });
  });
}

/** Makes a home of a backup. The home is untouched until the copy is whole, and the backup is only read. */
export async function restore(folder: string, homeFolder: string, options: RestoreOptions = {}): Promise<Restored> {
  const [backup, home] = [homeAt(folder), homeAt(homeFolder)];
  const stage = homeAt(join(home.root, STAGE));
  let unlock: (() => void) | undefined;
  try {
    const { takenAt } = readManifest(backup);
    requireOutside(backup.root, home.root);
    requireRoom(home, options.replace ?? false);
    if (!options.force) await requireSound(backup);
    mkdirSync(home.root, { recursive: true });
    unlock = lockHome(home);
    chmodSync(home.root, 0o700);

    rmSync(stage.root, { recursive: true, force: true });
    const [damage] = await copyHome(backup, stage);
    if (damage && !options.force) throw Refusal.from({ ...damage.toJSON(), next: ANOTHER_OR_FORCE });
    const changes = await makeSafe(stage, home.database, takenAt, options.tokenFor);
    await syncFolder(stage.root);
    const replaced = swapIn(home, stage);
    await syncToDisk(home.root);
    return { home: home.root, takenAt, replaced, ...changes };
  } catch (error) {
    throw fileRefusal(error) ?? error;
  } finally {
    if (unlock) rmSync(stage.root, { recursive: true, force: true });
    unlock?.();
  }
}
