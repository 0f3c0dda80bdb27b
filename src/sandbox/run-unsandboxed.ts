import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Duplex } from 'node:stream';
import { type Command, whenAborted } from './command.js';

/**
 * Starts a watcher and becomes the command. Descriptor 3 ends when the service closes it or dies. The watcher then
 * kills each process that inherited the mark, which finds those that left the process group, and then the group.
 * The mark is a variable and, for a process that clears its environment, the limit on file locks, which Linux passes
 * on and does not enforce. Shells differ in their letter for it. A zombie keeps its limits, so each id is killed once.
 * Only Linux shows the marks, in /proc. Elsewhere the search finds nothing, and the group alone is killed.
 */
const WATCHED = `
mark=$1; shift
( (
  trap '' HUP INT TERM
  PATH=/usr/bin:/bin:$PATH
  read -r _ <&3
  killed=none
  while
    pids=$(grep -lsE "LANDGATE_MARK_$mark=|Max file locks +$mark " /proc/[0-9]*/environ /proc/[0-9]*/limits |
      cut -d/ -f3 | grep -vxF "$killed")
  do
    kill -KILL $pids
    killed=$(printf '%s\\n' $killed $pids)
  done
  kill -KILL 0
) >/dev/null 2>&1 & )
export "LANDGATE_MARK_$mark=1"
{ ulimit -S -x "$mark" || ulimit -S -w "$mark"; } 2>/dev/null
exec "$@" 3<&-
`;

/** Runs a command with all the rights of the service. Resolves with its exit status once its processes are killed. */
export async function runUnsandboxed(command: Command): Promise<number> {
  const mark = String(randomBytes(8).readBigUInt64BE() >> 2n);
  const child = spawn('/bin/sh', ['-c', WATCHED, 'landgate', mark, ...command.argv], {
    cwd: command.cwd,
    env: command.env,
    stdio: ['ignore', command.output, command.output, 'pipe'],
    detached: true,
  });
  await once(child, 'spawn');
  command.onStart?.(child.pid as number);
  const lifeline = (child.stdio[3] as Duplex).on('error', () => {});
  child.once('exit', () => lifeline.end());
  const stopListening = whenAborted(command.signal, () => child.kill('SIGKILL'));
  // The child is closed only when the watcher, too, has let go of the descriptor.
  const [code, signal] = (await once(child, 'close')) as [number | null, NodeJS.Signals];
  stopListening();
  return code ?? 128 + constants.signals[signal];
}
