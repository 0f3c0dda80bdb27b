import { once } from 'node:events';
import { closeSync, openSync, rmSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { basename } from 'node:path';
import type { Home } from '../protocol/home.js';

const LONGEST_SOCKET_PATH = 103;

/** Serves the same routes on the home's socket. Returns the way to stop, which lets calls in flight end. */
export async function listenOnSocket(home: Home, listener: RequestListener): Promise<() => Promise<void>> {
  rmSync(home.socket, { force: true });
  const server = createServer({ requestTimeout: 0 }, listener);
  // The kernel takes only a short path for a socket, but the folder can be named by a descriptor of it.
  const folder = openSync(home.root, 'r');
  const isShort = Buffer.byteLength(home.socket) <= LONGEST_SOCKET_PATH;
  await once(server.listen(isShort ? home.socket : `/proc/self/fd/${folder}/${basename(home.socket)}`), 'listening');
  return async () => {
    server.closeAllConnections();
    await once(server.close(), 'close');
    closeSync(folder);
  };
}
