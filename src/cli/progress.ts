import { setTimeout as sleep } from 'node:timers/promises';
import { oneLine } from '../protocol/plain-text.js';
import { wantsJson } from './output.js';
import { duration } from './views/time.js';

const CLEAR_LINE = '\r\x1b[K';
const REFRESH_MS = 1000;

/** Awaits `work`. On a terminal it meanwhile keeps one line up to date with what `describe` says. */
export async function withProgress<Result>(
  work: Promise<Result>,
  describe: (signal: AbortSignal) => Promise<string> | string,
): Promise<Result> {
  if (wantsJson || !process.stderr.isTTY) return work;
  const stop = new AbortController();
  const { signal } = stop;
  const started = Date.now();
  const draw = async (): Promise<void> => {
    for (;;) {
      const line = oneLine(`[${duration((Date.now() - started) / 1000)}] ${await describe(signal)}`);
      signal.throwIfAborted();
      process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
      await sleep(REFRESH_MS, undefined, { signal });
    }
  };
  // Only the work decides the outcome, so a failure to describe it just ends the display.
  draw().catch(() => {});
  try {
    return await work;
  } finally {
    stop.abort();
    process.stderr.write(CLEAR_LINE);
  }
}
