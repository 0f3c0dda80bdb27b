import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Duplex } from 'node:stream';
import { type Command, whenAborted } from './command.js';

/**
 * Starts a watcher and becomes the command. Descriptor 3 ends when the service closes it or dies. The watcher then
 * kills each process that inherited the mark, which finds those that left the process group, and then the group.
 */
const WATCHED = `
mark=$1; shift
( (
  trap '' HUP INT TERM
  PATH=/usr/bin:/bin:$PATH
  read -r _ <&3
  while pids=$(grep -lsxzF "$mark" /proc/[0-9]*/environ | cut -d/ -f3); [ -n "$pids" ]; do kill -KILL $pids; done
  kill -KILL 0
) >/dev/null 2>&1 & )
export "$mark"
exec "$@" 3<&-
`;

/**
 * Runs a command with all the rights of the service. Resolves with its exit status once its processes are killed. One
 * that both leaves the process group and clears its environment is out of reach.
 */
export async function runUnsandboxed(command: Command): Promise<number> {
  const mark = `LANDGATE_MARK_${randomBytes(12).toString('hex')}=1`;
  const child = spawn('/bin/sh', ['-c', WATCHED, 'landgate', mark, ...command.argv], {
    cwd: command.cwd,
    env: command.env,
    stdio: ['ignore', command.output, command.output, 'pipe'],
    detached: true,
  });
  await once(child, 'spawn');
  const lifeline = (child.stdio[3] as Duplex).on('error', () => {});
  child.once('exit', () => lifeline.end());
  const stopListening = whenAborted(command.signal, () => child.kill('SIGKILL'));
  // The child is closed only when the watcher, too, has let go of the descriptor.
  const [code, signal] = (await once(child, 'close')) as [number | null, NodeJS.Signals];
  stopListening();
  return code ?? 128 + constants.signals[signal];
}
