import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** Git reads a colon before the first slash as a URL or as host:path. */
export function resolveSource(from: string): string {
  if (/^[^/]+:/.test(from) && !existsSync(from)) return from;
  return resolve(from.replace(/^~(?=\/|$)/, homedir()));
}
