import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';

/** A process may end at any moment, and then it uses nothing. */
const read = (file: string): Promise<string> => readFile(file, 'latin1').catch(() => '');

/** Why this machine cannot tell what a command uses, if that is so. */
export function usageProblem(proc = '/proc'): string | undefined {
  const missing = ['thread-self/children', 'self/smaps_rollup'].find((file) => !existsSync(`${proc}/${file}`));
  return missing && `that takes Linux's ${proc}/${missing}, which is not here`;
}

async function childrenOf(pid: string): Promise<string[]> {
  const threads = await readdir(`/proc/${pid}/task`).catch(() => []);
  const lists = await Promise.all(threads.map((thread) => read(`/proc/${pid}/task/${thread}/children`)));
  return lists.join(' ').match(/\d+/g) ?? [];
}

/** A process and those that descend from it. The search ends once it has found more than `most`. */
export async function processesFrom(pid: number, most = Infinity): Promise<string[]> {
  const found = [String(pid)];
  for (const parent of found) if (found.length <= most) found.push(...(await childrenOf(parent)));
  return found;
}

/** What they hold in memory or in swap, apart from files. A page that several share is counted once. */
export async function megabytesOf(pids: string[]): Promise<number> {
  let kilobytes = 0;
  for (const pid of pids) {
    const rollup = await read(`/proc/${pid}/smaps_rollup`);
    for (const [, size] of rollup.matchAll(/^(?:Pss_Anon|Pss_Shmem|SwapPss): +(\d+)/gm)) kilobytes += Number(size);
  }
  return Math.ceil(kilobytes / 1024);
}
