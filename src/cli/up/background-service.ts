import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, renameSync, statSync } from 'node:fs';
import { createConnection, createServer, type Socket } from 'node:net';
import { type Home, shipped } from '../../protocol/home.js';
import { Refusal } from '../../protocol/refusal.js';
import { shortSocketPath } from '../../protocol/socket-path.js';
import type { StartReport } from './serve-until-down.js';

const LOG_BYTES = 10_000_000;
const PATIENCE_SECONDS = 300;

/** A connection, unless nothing listens there. A socket's file outlives its process. */
async function reach(path: string): Promise<Socket | undefined> {
  if (!existsSync(path)) return undefined;
  const short = shortSocketPath(path);
  const socket = createConnection(short.path);
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ECONNREFUSED') return undefined;
    throw error;
  } finally {
    short.close();
  }
}

/** Whether any service serves the home, whoever started it. */
export async function isServed(home: Home): Promise<boolean> {
  return (await reach(home.socket))?.destroy() !== undefined;
}

export async function isFreePort(port: number): Promise<boolean> {
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch {
    return false;
  }
  await once(server.close(), 'close');
  return true;
}

function overdue(what: string, home: Home): Promise<never> {
  return once(AbortSignal.timeout(PATIENCE_SECONDS * 1000), 'abort').then(() => {
    throw new Refusal('home-in-use', `The service has not ${what} within ${PATIENCE_SECONDS} s.`, {
      next: `Read ${home.serviceLog}, then try again.`,
    });
  });
}

function openLog({ serviceLog }: Home): number {
  const size = statSync(serviceLog, { throwIfNoEntry: false })?.size ?? 0;
  if (size > LOG_BYTES) renameSync(serviceLog, `${serviceLog}.old`);
  return openSync(serviceLog, 'a', 0o600);
}

/** Starts the service in a session of its own, which outlives the terminal, and returns once it answers. */
export async function startInBackground(home: Home, port: number): Promise<void> {
  const log = openLog(home);
  const args = [shipped('bin', 'landgate.js'), 'serve', '--home', home.root, '--port', String(port), '--for-up'];
  const child = spawn(process.execPath, args, {
    cwd: home.root,
    env: { ...process.env, LANDGATE_TOKEN: undefined, LANDGATE_URL: undefined },
    detached: true,
    stdio: ['ignore', log, log, 'ipc'],
  });
  closeSync(log);
  try {
    const heard = [once(child, 'message'), once(child, 'disconnect'), overdue('started', home)];
    const [news] = (await Promise.race(heard)) as [StartReport?];
    if (!news) throw new Error(`The service ended as it started. ${home.serviceLog} says why.`);
    if (news.refusal) throw Refusal.from(news.refusal);
  } finally {
    if (child.connected) child.disconnect();
    child.unref();
  }
}

/** Stops a service that `up` started, and waits for its end. Returns whether there was one. */
export async function stopInBackground(home: Home): Promise<boolean> {
  const control = await reach(home.control);
  if (!control) return false;
  const ended = new Promise((resolve) => control.on('close', resolve).on('error', () => {}));
  control.resume().write('stop\n');
  await Promise.race([ended, overdue('stopped', home)]).finally(() => control.destroy());
  return true;
}
