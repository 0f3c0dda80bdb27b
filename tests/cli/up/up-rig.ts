import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stopInBackground } from '../../../src/cli/up/background-service.js';
import { homeAt } from '../../../src/protocol/home.js';
import { newUser, type Shell, startProgram } from '../../support/cli.js';

export const UP = ['up', '--no-gate', '--sandbox', 'none', '--port', '0'];

/** A user whose background service ends with the test. */
export function newcomer() {
  const user = newUser();
  const home = homeAt(join(user.root, '.local/share/landgate/home'));
  onTestFinished(async () => {
    await stopInBackground(home);
    await user.remove();
  });
  const projects = () => JSON.parse(readFileSync(home.business, 'utf8')).projects;
  return { ...user, home, projects };
}

/** Runs a program at a terminal, and gives each answer once its question has been asked. */
export async function converse(shell: Shell, argv: string[], answer: (question: string) => string = () => 'y') {
  const { child, ended } = startProgram(argv, shell.atTerminal().options);
  let line = '';
  child.stdout.on('data', (chunk: string) => {
    line = (line + chunk).split('\n').at(-1) ?? '';
    if (/(\[y\/n\]|lands\?|later\):) $/i.test(line)) child.stdin.write(`${answer(line)}\n`);
  });
  return ended;
}

/** Holds a port on loopback until the test ends. */
export async function occupy(port = 0) {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}
