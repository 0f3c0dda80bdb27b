import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { createInterface } from 'node:readline';
import { LANDGATE } from '../local-service.js';

export interface ServiceProcess {
  pid: number;
  /** Undefined if the process ended before it was ready. */
  url: Promise<string | undefined>;
  /** The signal that ended it, or its exit status. */
  ended: Promise<NodeJS.Signals | number>;
  /** Does nothing once the process has ended, since its id may then be another's. */
  signal(name: NodeJS.Signals, whom?: 'service' | 'group'): void;
}

export interface ServeOptions extends Pick<SpawnOptions, 'env' | 'uid' | 'gid'> {
  /** A descriptor for the service's log. */
  log?: number;
  /** What stands before `serve` on the command line. */
  command?: [string, ...string[]];
}

/** Linux gives each session an equal share of the processor, so a detached child would get around `nice`. */
function passOnNiceness(pid: number): void {
  const share = `/proc/${pid}/autogroup`;
  if (getPriority() > 0 && existsSync(share)) writeFileSync(share, String(getPriority()));
}

/** `landgate serve` on a free loopback port, as the leader of a process group that its kept gits share. */
export function serve(home: string, options: ServeOptions = {}): ServiceProcess {
  const { log, command: [program, ...args] = [process.execPath, LANDGATE], ...more } = options;
  const child = spawn(program, [...args, 'serve', '--home', home, '--port', '0', '--json'], {
    ...more,
    detached: true,
    stdio: ['ignore', 'pipe', log ?? 'ignore'],
  });
  const pid = child.pid as number;
  passOnNiceness(pid);
  const ended = once(child, 'exit').then(([status, signal]) => signal ?? status);
  const ready = once(createInterface(child.stdout!), 'line').then(([line]) => /"url": ?"([^"]+)"/.exec(line)?.[1]);
  return {
    pid,
    url: Promise.race([ready, ended.then(() => undefined)]),
    ended,
    signal(name, whom = 'service') {
      if (child.exitCode === null && child.signalCode === null) process.kill(whom === 'group' ? -pid : pid, name);
    },
  };
}
