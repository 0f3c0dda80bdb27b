import { setTimeout as sleep } from 'node:timers/promises';
import type { GateSettings } from '../protocol/settings/gate-settings.js';
import { megabytesOf, processesFrom, usageProblem } from '../sandbox/usage.js';
import { OVER_LIMIT } from './failure-lines.js';
import type { LogWriter } from './log-writer.js';

const LOOK_MS = 100;
const KILLED = 137;

/** Resolves with the limit that the processes went over, or with nothing once they have ended. */
async function watch(
  { limits = {}, sandbox }: GateSettings,
  pid: number,
  ended: AbortSignal,
): Promise<string | undefined> {
  const { memoryMegabytes, processes = Infinity } = limits;
  // The sandbox's first process is Landgate's own.
  const most = processes + (sandbox === 'bwrap' ? 1 : 0);
  let wasOver = false;
  while (await sleep(LOOK_MS, true, { signal: ended }).catch(() => false)) {
    const pids = await processesFrom(pid, most);
    if (pids.length > most) return `it had more than ${processes} processes, which is the gate's limits.processes`;
    if (memoryMegabytes === undefined) continue;
    const used = await megabytesOf(pids);
    // Until it has started its program, a child of vfork shows all the memory of its parent a second time.
    if (used > memoryMegabytes && wasOver)
      return `it used ${used} MB of memory, and the gate's limits.memoryMegabytes is ${memoryMegabytes}`;
    wasOver = used > memoryMegabytes;
  }
  return undefined;
}

/** Runs a command, and stops it if it goes over one of the gate's limits. Resolves with its exit status. */
export async function withinLimits(
  gate: GateSettings,
  log: LogWriter,
  stop: AbortSignal,
  run: (signal: AbortSignal, onStart?: (pid: number) => void) => Promise<number>,
): Promise<number> {
  const problem = gate.limits && usageProblem();
  if (problem) log.note(`the gate's limits are not enforced: ${problem}`);
  if (!gate.limits || problem) return run(stop);

  const ended = new AbortController();
  let watching: Promise<string | undefined> | undefined;
  const status = await run(AbortSignal.any([stop, ended.signal]), (pid) => {
    watching = watch(gate, pid, ended.signal).finally(() => ended.abort());
  }).finally(() => ended.abort());
  const excess = await watching;
  if (!excess) return status;
  log.note(`${OVER_LIMIT} ${excess}`);
  return KILLED;
}
