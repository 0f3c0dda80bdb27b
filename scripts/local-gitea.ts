import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { freePort } from './free-port.js';
import { isolatedEnv } from './isolated-env.js';

export interface GiteaUser {
  name: string;
  token: string;
  /** Calls `/api/v1` + `path`. It throws on any status but 2xx. */
  api<Answer = unknown>(method: string, path: string, body?: object): Promise<Answer>;
  /** The URL of the repository `OWNER/NAME`, with this user's token in it. */
  remote(repository: string): string;
}

export interface LocalGitea {
  url: string;
  /** The administrator, named `owner`. */
  owner: GiteaUser;
  /** The flags are those of `gitea admin user create`. */
  addUser(name: string, ...flags: string[]): Promise<GiteaUser>;
  /** Starts it again after `stop`, with the same data and port. */
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** Sections of app.ini. */
export type GiteaSettings = Record<string, Record<string, string | number | boolean>>;

const START_MS = 100_000;

/** Where `.ci/run` installs it, or else from the PATH. */
function giteaProgram(): string {
  const installed = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'landgate-ci', 'bin', 'gitea');
  return existsSync(installed) ? installed : 'gitea';
}

function appIni(folder: string, port: number, more: GiteaSettings): string {
  const settings: GiteaSettings = {
    server: { HTTP_ADDR: '127.0.0.1', HTTP_PORT: port, ROOT_URL: `http://127.0.0.1:${port}/`, DISABLE_SSH: true },
    database: { DB_TYPE: 'sqlite3', PATH: join(folder, 'gitea.db'), SQLITE_JOURNAL_MODE: 'WAL' },
    security: { INSTALL_LOCK: true },
    repository: { DEFAULT_BRANCH: 'main' },
    actions: { ENABLED: false },
    'cron.update_checker': { ENABLED: false },
    log: { LEVEL: 'Warn' },
  };
  Object.assign(settings.server ?? {}, { OFFLINE_MODE: true, LFS_START_SERVER: true, GRACEFUL_HAMMER_TIME: '1s' });
  const sections = Object.keys({ ...settings, ...more }).flatMap((section) => [
    `[${section}]`,
    ...Object.entries({ ...settings[section], ...more[section] }).map(([key, value]) => `${key} = ${value}`),
  ]);
  const general = [`RUN_USER = ${userInfo().username}`, 'I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true'];
  return `${[...general, ...sections].join('\n')}\n`;
}

function userAt(url: string, name: string, token: string): GiteaUser {
  return {
    name,
    token,
    remote: (repository) => `${url.replace('//', `//${name}:${token}@`)}/${repository}.git`,
    async api(method, path, body) {
      const headers = { authorization: `token ${token}`, 'content-type': 'application/json' };
      const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
      const text = await response.text();
      if (!response.ok) throw new Error(`Gitea answered ${method} ${path} with ${response.status}: ${text}`);
      return JSON.parse(text || 'null');
    },
  };
}

/** Runs Gitea on a free loopback port, with SQLite and Git LFS. All that it writes stays in `folder`. */
export async function startGitea(folder: string, settings: GiteaSettings = {}): Promise<LocalGitea> {
  mkdirSync(folder, { recursive: true });
  const port = await freePort();
  const [url, config, log] = [`http://127.0.0.1:${port}`, join(folder, 'app.ini'), join(folder, 'gitea.log')];
  writeFileSync(config, appIni(folder, port, settings));
  const [program, env] = [giteaProgram(), isolatedEnv(folder)];
  const common = ['--work-path', folder, '--config', config];
  let stop = async (): Promise<void> => {};

  async function start(): Promise<void> {
    const output = openSync(log, 'a');
    const child = spawn(program, [...common, 'web'], { env, stdio: ['ignore', output, output] });
    closeSync(output);
    await once(child, 'spawn');
    const exited = once(child, 'exit');
    const kill = (): boolean => child.kill('SIGKILL');
    process.on('exit', kill);
    stop = async () => {
      child.kill();
      await exited;
      process.off('exit', kill);
    };
    const deadline = Date.now() + START_MS;
    while (!(await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok) {
      if (child.exitCode !== null || Date.now() > deadline) {
        kill();
        throw new Error(`Gitea did not start:\n${readFileSync(log, 'utf8')}`);
      }
      await sleep(100);
    }
  }

  async function addUser(name: string, ...flags: string[]): Promise<GiteaUser> {
    const account = ['--username', name, '--email', `${name}@example.com`, '--must-change-password=false'];
    const secrets = ['--password', `Aa1-${randomBytes(12).toString('hex')}`, '--access-token'];
    const args = [...common, 'admin', 'user', 'create', ...account, ...secrets, ...flags];
    const { stdout } = await promisify(execFile)(program, args, { env });
    const token = /\b[0-9a-f]{40}\b/.exec(stdout)?.[0];
    if (!token) throw new Error(`Gitea printed no token: ${stdout}`);
    return userAt(url, name, token);
  }

  await start();
  const owner = await addUser('owner', '--admin').catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  return { url, owner, addUser, start, stop: () => stop() };
}
