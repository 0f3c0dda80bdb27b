import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { Home } from '../protocol/home.js';
import { shortSocketPath } from '../protocol/socket-path.js';

/** Serves the same routes on the home's socket. Returns the way to stop, which lets calls in flight end. */
export async function listenOnSocket(home: Home, listener: RequestListener): Promise<() => Promise<void>> {
  rmSync(home.socket, { force: true });
  const server = createServer({ requestTimeout: 0 }, listener);
  const socket = shortSocketPath(home.socket);
  await once(server.listen(socket.path), 'listening');
  return async () => {
    server.closeAllConnections();
    await once(server.close(), 'close');
    socket.close();
  };
}
