import { once } from 'node:events';
import type { Socket } from 'node:net';
import { shortSocketPath } from '../protocol/socket-path.js';

/** An HTTP proxy on a Unix socket, which leads only to `hosts`, directly or through `upstream`. Returns the way to stop. */
export async function startApiProxy(
  path: string,
  { hosts, upstream }: { hosts: string[]; upstream?: string },
  onRefused: (target: string) => void,
): Promise<() => Promise<void>> {
  // It is slow to load, and many services never launch a confined run.
  const { RequestError, Server } = await import('proxy-chain');
  /** proxy-chain by itself drops a connection that has no IP address, as one to a Unix socket has none. */
  class SocketProxy extends Server {
    override onConnection(socket: Socket): void {
      this.registerConnection(socket.on('error', () => {}));
    }
  }
  const allowed = new Set(hosts.map((host) => (/:\d+$/.test(host) ? host : `${host}:443`)));
  const proxy = new SocketProxy({
    prepareRequestFunction: ({ hostname, port }) => {
      const target = `${hostname.toLowerCase()}:${port}`;
      if (allowed.has(target)) return { upstreamProxyUrl: upstream };
      onRefused(target);
      throw new RequestError(`${target} is not in launch.apiHosts.`, 403);
    },
  });
  const socket = shortSocketPath(path);
  await once(proxy.server.listen(socket.path), 'listening');
  return async () => {
    await proxy.close(true);
    socket.close();
  };
}
