/**
 * A program for a sandbox with no network: `bridge.js '{"PORT": "SOCKET"}' COMMAND…`. It serves each Unix socket on
 * a port of the sandbox's own loopback, since git and HTTP proxies are reached by TCP, and then runs the command.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { constants } from 'node:os';

const [sockets = '{}', program = '', ...args] = process.argv.slice(2);

for (const [port, path] of Object.entries<string>(JSON.parse(sockets))) {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (inner) => {
    const outer = connect({ path, allowHalfOpen: true });
    inner.on('error', () => outer.destroy()).pipe(outer);
    outer.on('error', () => inner.destroy()).pipe(inner);
  });
  await once(server.listen(Number(port), '127.0.0.1'), 'listening');
}

spawn(program, args, { stdio: 'inherit' }).on('exit', (code, signal) =>
  process.exit(signal ? 128 + constants.signals[signal] : code),
);
