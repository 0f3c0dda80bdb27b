import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import { basename, dirname } from 'node:path';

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
  // The kernel takes only a short path for a socket, but the folder can be named by a descriptor of it.
  const folder = openSync(dirname(path), 'r');
  await once(proxy.server.listen(`/proc/self/fd/${folder}/${basename(path)}`), 'listening');
  return async () => {
    await proxy.close(true);
    closeSync(folder);
  };
}
