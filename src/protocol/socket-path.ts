import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

const LONGEST_SOCKET_PATH = 103;

interface SocketPath {
  path: string;
  close: () => void;
}

/** The kernel takes only a short path for a socket, so a long one is reached through a private link, until `close`. */
export function shortSocketPath(path: string): SocketPath {
  if (Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return { path, close: () => {} };
  // TMPDIR may itself be too long.
  const folder = mkdtempSync('/tmp/landgate-socket-');
  symlinkSync(resolve(dirname(path)), join(folder, 'to'));
  return { path: join(folder, 'to', basename(path)), close: () => rmSync(folder, { recursive: true, force: true }) };
}
