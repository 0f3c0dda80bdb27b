import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:net';
import type { Home } from '../../protocol/home.js';
import { Refusal, type RefusalBody } from '../../protocol/refusal.js';
import { shortSocketPath } from '../../protocol/socket-path.js';

/** What the service tells the `up` that started it. */
export interface StartReport {
  refusal?: RefusalBody;
}

/** `up` may have been interrupted meanwhile, and the service goes on without it. */
function report(news: StartReport): Promise<unknown> {
  return new Promise((resolve) => process.send?.(news, resolve));
}

/**
 * The life of a service that `up` started. Only such a service listens on the control socket, and any word there stops
 * it, so `down` needs no process id. The caller's connection ends when this process does.
 */
export async function serveUntilDown(
  home: Home,
  start: () => Promise<{ stop(): Promise<void> }>,
  signalled: Promise<unknown>,
): Promise<void> {
  const service = await start().catch(async (error: unknown) => {
    if (error instanceof Refusal) await report({ refusal: error.toJSON() });
    throw error;
  });
  const control = createServer();
  const told = new Promise((resolve) => {
    control.on('connection', (caller) => caller.on('data', resolve).on('error', () => {}));
  });
  try {
    rmSync(home.control, { force: true });
    const socket = shortSocketPath(home.control);
    await once(control.listen(socket.path), 'listening').finally(socket.close);
    await report({});
    await Promise.race([told, signalled]);
  } finally {
    await service.stop();
  }
  process.exit();
}
