import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { type Call, connect } from '../src/protocol/client.js';
import { shipped } from '../src/protocol/home.js';
import { isolatedEnv } from './isolated-env.js';

export const LANDGATE = shipped('bin', 'landgate.js');

export interface Member {
  name: string;
  token: string;
  call: Call;
}

export interface LocalService {
  /** A temporary folder that holds the home, and is removed when this process exits. */
  folder: string;
  home: string;
  url: string;
  pid: number;
  env: NodeJS.ProcessEnv;
  person: Member;
  /** Gives an instance a token. */
  member(name: string): Promise<Member>;
  stop(): Promise<void>;
}

/** Runs `landgate init` and `landgate serve` on a free loopback port, touching nothing of the user's. */
export async function startLocalService(label: string): Promise<LocalService> {
  const folder = mkdtempSync(join(tmpdir(), `landgate-${label}-`));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  const env = isolatedEnv(folder);
  const log = join(folder, 'service.log');
  const command = (...args: string[]): string[] => [LANDGATE, ...args, '--home', join(folder, 'home'), '--json'];

  const { token } = JSON.parse(execFileSync(process.execPath, command('init'), { env, encoding: 'utf8' }));
  const child = spawn(process.execPath, command('serve', '--port', '0'), {
    env,
    stdio: ['ignore', 'pipe', openSync(log, 'w')],
  });
  const exited = once(child, 'exit');
  const stop = async (): Promise<void> => {
    child.kill();
    await exited;
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => void stop().then(() => process.exit(130)));

  const [line] = await Promise.race([once(createInterface(child.stdout!), 'line'), exited.then(() => ['{}'])]);
  const { url } = JSON.parse(line);
  if (!url) throw new Error(`The service did not start: ${line}\n${readFileSync(log, 'utf8')}`);

  const holder = (name: string, token: string): Member => ({ name, token, call: connect({ url, token }) });
  const person = holder('human', token);
  const member = async (name: string): Promise<Member> =>
    holder(name, (await person.call('create_token', { instance: name })).token);
  return { folder, home: join(folder, 'home'), url, pid: child.pid as number, env, person, member, stop };
}
