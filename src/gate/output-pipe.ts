import { execFile } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { promisify } from 'node:util';
import type { LogWriter } from './log-writer.js';

/** Without a sandbox a process can escape and hold the pipe open for ever. */
const DRAIN_MS = 2000;

/** What Node gives a child as a pipe is a socket, on which a script's `> /dev/stderr` fails. So steps get a FIFO. */
export async function makeOutputPipe(path: string): Promise<void> {
  await promisify(execFile)('mkfifo', ['-m', '600', path]);
}

/** Calls `run` with a descriptor, and copies to the log all that is written there. */
export async function withOutput<Result>(
  path: string,
  log: LogWriter,
  run: (output: number) => Promise<Result>,
): Promise<Result> {
  const reading = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const output = openSync(path, constants.O_WRONLY);
  const reader = new Socket({ fd: reading, writable: false });
  const drained = new Promise((resolve) => reader.on('close', resolve));
  reader.on('data', (chunk) => log.write(chunk)).on('error', (error) => (log.failure ??= error));
  try {
    return await run(output);
  } finally {
    closeSync(output);
    const timer = setTimeout(() => reader.destroy(), DRAIN_MS);
    await drained;
    clearTimeout(timer);
  }
}
