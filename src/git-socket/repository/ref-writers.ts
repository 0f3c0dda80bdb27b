import { execFileSync } from 'node:child_process';
import { closeSync, constants, existsSync, openSync, readSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Home } from '../../protocol/home.js';
import { DEADLINES } from '../../protocol/limits.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Log } from './log.js';

const POLL_MS = 20;

/**
 * Every child that can write a ref inherits one end of a named pipe. Such a child can outlive a killed service, and
 * the pipe reads as ended only when the last of them has gone. No process id is trusted, and nothing is signalled.
 */
export interface RefWriters {
  descriptor: number;
  close(): void;
}

function hasWriter(reader: number): boolean {
  try {
    return readSync(reader, Buffer.alloc(1)) > 0;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return true;
    throw error;
  }
}

/** Waits until no child of an earlier service can still move a ref. If one outlasts the deadline, no service starts. */
export async function succeedRefWriters(home: Home, log: Log): Promise<RefWriters> {
  const pipe = join(home.root, 'landgate.writers');
  if (!existsSync(pipe)) execFileSync('mkfifo', ['-m', '600', pipe]);
  const reader = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
  const deadline = performance.now() + DEADLINES.repositoryLock * 1000;
  for (let polls = 1; hasWriter(reader); polls++) {
    if (performance.now() > deadline) {
      closeSync(reader);
      throw new Refusal(
        'home-in-use',
        `A git process of an earlier service still holds ${pipe}, and could move a ref.`,
        {
          next: 'Find it with fuser or lsof on that file, end it, and start again.',
        },
      );
    }
    if (polls === 50) log.warn({ pipe }, 'waiting for the git processes of an earlier service, which hold this pipe');
    await setTimeout(POLL_MS);
  }
  const descriptor = openSync(pipe, constants.O_WRONLY);
  return {
    descriptor,
    close: () => {
      closeSync(descriptor);
      if (!hasWriter(reader)) rmSync(pipe, { force: true });
      closeSync(reader);
    },
  };
}
