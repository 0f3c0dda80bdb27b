import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Duplex, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { type Command, whenAborted } from './command.js';
import { explainDenial, NOT_INSTALLED, thisHost } from './denials.js';
import { withoutInherited } from './inherited-descriptors.js';
import { mountArguments, type Sandbox } from './mounts.js';

const ISOLATION = ['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent', '--new-session', '--as-pid-1'];

/**
 * This shell is process 1 of the sandbox. The kernel reports its end only once every other process there is gone,
 * whereas with bubblewrap's own init the exit status comes first. Standard error is left to bubblewrap's complaints.
 */
const INIT = ['/bin/sh', '-c', 'exec 2>&1; "$@"; exit $?', 'landgate'];

/**
 * Runs a command under bubblewrap. Resolves with its exit status once none of its processes is left, and rejects if
 * the sandbox could not be set up.
 */
export async function runSandboxed(sandbox: Sandbox, command: Command): Promise<number> {
  const settings = [
    ISOLATION,
    sandbox.network ? ['--share-net'] : [],
    mountArguments(sandbox),
    ['--chdir', command.cwd],
    ...Object.entries(command.env).map(([name, value]) => ['--setenv', name, value]),
  ].flat();
  if (settings.some((setting) => setting.includes('\0'))) throw new Error('A variable or path holds a NUL character.');

  // The settings go through a descriptor, since they hold secrets and any user can read a command line.
  const bwrap = spawn('bwrap', ['--args', '3', '--json-status-fd', '4', '--', ...INIT, ...command.argv], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    stdio: withoutInherited(['ignore', command.output, 'pipe', 'pipe', 'pipe']),
    // Ctrl-C at the service's terminal is for the service, which then cancels its runs.
    detached: true,
  });
  await once(bwrap, 'spawn').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? new Error(NOT_INSTALLED) : error;
  });
  // A bubblewrap that exits without reading its settings says why on standard error.
  (bwrap.stdio[3] as Duplex).on('error', () => {}).end(`${settings.join('\0')}\0`);

  let status: number | undefined;
  let stopListening = (): void => {};
  createInterface(bwrap.stdio[4] as Readable).on('line', (line) => {
    const report = JSON.parse(line) as { 'child-pid'?: number; 'exit-code'?: number };
    const init = report['child-pid'];
    status ??= report['exit-code'];
    if (init === undefined) return;
    command.onStart?.(init);
    stopListening = whenAborted(command.signal, () => {
      // The number is ours only until bubblewrap has collected that process.
      if (status === undefined && bwrap.exitCode === null && bwrap.signalCode === null) kill(init);
    });
  });
  const [complaint, [code, signal]] = await Promise.all([text(bwrap.stderr as Readable), once(bwrap, 'close')]);
  stopListening();
  // Bubblewrap reports a status only for a command that it got as far as starting.
  if (status !== undefined) return status;
  if (command.signal?.aborted) return code ?? 1;
  const said = complaint.trim() || `bwrap ended with ${signal ?? code}`;
  const denial = explainDenial(said, thisHost());
  throw new Error(denial ? `${denial} (${said})` : `The sandbox failed: ${said}`);
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}
