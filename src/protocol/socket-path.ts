import { closeSync, openSync } from 'node:fs';
import { basename, dirname } from 'node:path';

const LONGEST_SOCKET_PATH = 103;

export interface SocketPath {
  path: string;
  close: () => void;
}

/** The kernel takes only a short path for a socket, but its folder can be named by a descriptor, until `close`. */
export function shortSocketPath(path: string): SocketPath {
  if (Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return { path, close: () => {} };
  const folder = openSync(dirname(path), 'r');
  return { path: `/proc/self/fd/${folder}/${basename(path)}`, close: () => closeSync(folder) };
}
