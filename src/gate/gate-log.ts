import { watch } from 'node:fs';
import { mkdir, open, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Home } from '../protocol/home.js';
import type { GateRunId, AgentRunId } from '../protocol/ids.js';

export interface LogPage {
  text: string;
  /** Where the next page starts. */
  offset: number;
  atEnd: boolean;
}

/** A log only ever grows, so an offset into it stays good. */
export function gateLogPath(home: Home, run: GateRunId | AgentRunId): string {
  return join(home.logs, `${run}.log`);
}

async function sizeOf(path: string): Promise<number> {
  try {
    return (await stat(path)).size;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return 0;
    throw error;
  }
}

/** A page never ends inside a character, unless the log does. */
export async function readGateLog(
  home: Home,
  run: GateRunId | AgentRunId,
  offset: number,
  pageBytes: number,
): Promise<LogPage> {
  const path = gateLogPath(home, run);
  const left = (await sizeOf(path)) - offset;
  if (left <= 0) return { text: '', offset, atEnd: true };

  const bytes = Buffer.alloc(Math.min(left, pageBytes + 1));
  const file = await open(path);
  await file.read(bytes, 0, bytes.length, offset).finally(() => file.close());
  let end = Math.min(left, pageBytes);
  for (let back = 0; back < 3 && end > 1 && continuesCharacter(bytes[end]); back++) end--;
  return { text: bytes.toString('utf8', 0, end), offset: offset + end, atEnd: end === left };
}

function continuesCharacter(byte = 0): boolean {
  return byte >> 6 === 0b10;
}

/** Resolves when the log is longer than `offset`, or the signal aborts. */
export async function gateLogGrown(
  home: Home,
  run: GateRunId | AgentRunId,
  offset: number,
  signal: AbortSignal,
): Promise<void> {
  const path = gateLogPath(home, run);
  await mkdir(home.logs, { recursive: true });
  if (signal.aborted) return;
  // The folder is watched, since the log of a waiting run does not exist yet.
  const watcher = watch(home.logs, { signal });
  await new Promise<void>((resolve, reject) => {
    const check = (): void => void sizeOf(path).then((size) => size > offset && resolve(), reject);
    watcher.on('change', (_kind, name) => name === basename(path) && check());
    watcher.on('close', resolve).on('error', reject);
    check();
  }).finally(() => watcher.close());
}
