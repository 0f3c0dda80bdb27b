import { existsSync } from 'node:fs';
import { lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Broker } from '../../broker/broker.js';
import { removeFolder } from '../../gate/scratch.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const LOG_DAYS = 30;

/** The entries with such a name that have not changed for that long. */
async function staleIn(folder: string, pattern: RegExp, days: number): Promise<string[]> {
  if (!existsSync(folder)) return [];
  const stale: string[] = [];
  for (const name of (await readdir(folder)).filter((entry) => pattern.test(entry))) {
    const found = await lstat(join(folder, name)).catch(() => undefined);
    if (found && Date.now() - found.mtimeMs > days * DAY_MS) stale.push(name);
  }
  return stale;
}

/** Removes old logs, and the scratch folders that ended runs left. The record keeps each run's result. */
export async function expireRunFiles(broker: Broker): Promise<void> {
  const { logs, scratch } = broker.home;
  const hasEnded = (name: string): boolean =>
    !broker.one("SELECT 1 FROM gate_runs WHERE id = ? AND state IN ('waiting', 'running')", /^G-\d+/.exec(name)?.[0]);
  for (const name of (await staleIn(logs, /^G-\d+\.log$/, LOG_DAYS)).filter(hasEnded)) {
    await rm(join(logs, name), { force: true });
  }
  for (const name of (await staleIn(scratch, /^G-\d+-/, 1)).filter(hasEnded)) await removeFolder(join(scratch, name));
}

/** Removes the half-written files of git processes that were killed. */
export async function expireGitScraps(gitDir: string): Promise<void> {
  for (const folder of [gitDir, join(gitDir, 'objects'), join(gitDir, 'objects', 'pack')]) {
    for (const name of await staleIn(folder, /^(tmp_|\.tmp-)/, 1)) {
      await rm(join(folder, name), { recursive: true, force: true });
    }
  }
}
