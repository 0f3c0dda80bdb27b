import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { freePort } from '../../scripts/free-port.js';
import { BIN, startProgram } from '../support/cli.js';
import { scratchFolder, type Team } from '../support/team.js';

export const PATIENCE = { timeout: 90_000, interval: 50 };

/** The program is killed when the test ends, unless it has ended. */
export function killable(program: ReturnType<typeof startProgram>) {
  const kill = (signal: NodeJS.Signals = 'SIGKILL') => {
    program.child.kill(signal);
    return program.ended;
  };
  onTestFinished(() => kill().then(() => {}));
  return { ...program, kill };
}

/** A real redis-server that keeps nothing on disk. Services in this process use it. */
export async function startRedis() {
  const port = await freePort();
  const folder = scratchFolder();
  const launch = async () => {
    const flags = ['--bind', '127.0.0.1', '--port', String(port), '--save', '', '--requirepass', 'sesame'];
    const server = killable(startProgram(['redis-server', ...flags], { cwd: folder, env: process.env }));
    await server.printed(/Ready to accept/);
    return server;
  };
  let server = await launch();
  const url = `redis://:sesame@127.0.0.1:${port}`;
  vi.stubEnv('LANDGATE_REDIS_URL', url);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { url, kill: () => server.kill(), revive: async () => void (server = await launch()) };
}

/** The real `landgate worker`, once it is ready. */
export async function startWorker(team: Team, name: string, flags: string[] = [], more: NodeJS.ProcessEnv = {}) {
  const env = { ...process.env, LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('runner'), ...more };
  const argv = [process.execPath, BIN, 'worker', '--name', name, '--folder', join(team.root, name), ...flags];
  const worker = killable(startProgram(argv, { cwd: team.root, env }));
  await worker.printed(/is taking/);
  return worker;
}

/** A gate command that says when it has begun, and then waits until it is let through. */
export function turnstile() {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'begun'));
  return {
    wait: `touch ${folder}/begun/$LANDGATE_GATE_RUN.$$; until test -e ${folder}/open; do sleep 0.1; done`,
    begun: (count: number) =>
      expect.poll(() => readdirSync(join(folder, 'begun')).length, PATIENCE).toBeGreaterThanOrEqual(count),
    open: () => writeFileSync(join(folder, 'open'), ''),
  };
}

export async function logOf(team: Team, run: string) {
  return (await team.human.read_gate_log({ run, pageBytes: 4_000_000 })).text;
}

export function logShows(team: Team, run: string, text: string) {
  return expect.poll(() => logOf(team, run), PATIENCE).toContain(text);
}
