import { existsSync } from 'node:fs';
import { lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Broker } from '../../broker/store/broker.js';
import { removeFolder } from '../../gate/scratch.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const KEPT_LOGS = { days: 30, bytes: 4 * 2 ** 30 };

interface Entry {
  name: string;
  path: string;
  /** Since its last change. */
  days: number;
  bytes: number;
}

/** The entries with such a name, newest first. */
async function entriesIn(folder: string, pattern: RegExp): Promise<Entry[]> {
  if (!existsSync(folder)) return [];
  const entries: Entry[] = [];
  for (const name of (await readdir(folder)).filter((entry) => pattern.test(entry))) {
    const path = join(folder, name);
    const found = await lstat(path).catch(() => undefined);
    if (found) entries.push({ name, path, days: (Date.now() - found.mtimeMs) / DAY_MS, bytes: found.size });
  }
  return entries.sort((a, b) => a.days - b.days);
}

/** Whether the gate run, or agent's run, with whose id the name starts is still going. */
function isInUse(broker: Broker, name: string): boolean {
  const table = name.startsWith('G') ? 'gate_runs' : 'runs';
  return !!broker.one(`SELECT 1 FROM ${table} WHERE id = ? AND endedAt IS NULL`, /^[GR]-\d+/.exec(name)?.[0]);
}

/** Removes the logs that are too old, or that newer ones leave no room for. The record keeps each run's result. */
export async function expireLogs(broker: Broker): Promise<void> {
  let total = 0;
  for (const { name, path, days, bytes } of await entriesIn(broker.home.logs, /^[GR]-\d+\.log$/)) {
    total += bytes;
    if ((days > KEPT_LOGS.days || total > KEPT_LOGS.bytes) && !isInUse(broker, name)) await rm(path, { force: true });
  }
}

/** Removes the folders that ended runs failed to remove. */
export async function expireScratch(broker: Broker): Promise<void> {
  for (const { name, path, days } of await entriesIn(broker.home.scratch, /^[GR]-\d+-/)) {
    if (days > 1 && !isInUse(broker, name)) await removeFolder(path);
  }
}

/** Removes the half-written files of git processes that were killed. */
export async function expireGitScraps(gitDir: string): Promise<void> {
  for (const folder of [gitDir, join(gitDir, 'objects'), join(gitDir, 'objects', 'pack')]) {
    for (const { path, days } of await entriesIn(folder, /^(tmp_|\.tmp-)/)) {
      if (days > 1) await rm(path, { recursive: true, force: true });
    }
  }
}
