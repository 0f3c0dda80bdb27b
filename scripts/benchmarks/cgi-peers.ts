import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLEAN_CONFIG } from '../../src/git/clean-environment.js';
import { runGit } from '../../src/git/start-git.js';
import { freePort } from '../free-port.js';
import { run } from './measure.js';
import type { Sample } from './sample.js';

export interface CgiPeers {
  /** Remotes, with the password in them. */
  httpBackend: string;
  /** With git's defaults, which sync no loose object and no ref, and check no object. */
  unsynced: string;
  gitolite: string;
  stop(): Promise<void>;
}

const GUARD = '#!/bin/sh\nwhile read -r _ _ ref; do [ "$ref" != refs/heads/main ] || exit 1; done\n';

const AS_LANDGATE = {
  'core.fsync': CLEAN_CONFIG['core.fsync'],
  'core.fsyncMethod': CLEAN_CONFIG['core.fsyncMethod'],
  'receive.fsckObjects': 'true',
};

async function setUpPlain(sample: Sample, gitDir: string, config: Record<string, string>): Promise<void> {
  writeFileSync(join(await sample.copyTo(gitDir), 'hooks/pre-receive'), GUARD, { mode: 0o755 });
  for (const setting of Object.entries(config)) await runGit(gitDir, ['config', ...setting]);
}

async function setUpGitolite(home: string): Promise<void> {
  mkdirSync(home);
  const gitolite = (...args: string[]): Promise<unknown> =>
    run('gitolite', args, { env: { PATH: process.env.PATH, HOME: home } });
  await gitolite('setup', '--admin', 'admin');
  appendFileSync(
    join(home, '.gitolite/conf/gitolite.conf'),
    '\nrepo app\n    RW+ = admin\n    - main$ = coder\n    RW+ = coder\n',
  );
  await gitolite('compile');
  await gitolite('trigger', 'POST_COMPILE');
}

/** `git http-backend` with a `sh` hook, and gitolite. Both guard `main`, and run as CGI behind lighttpd's Basic login. */
export async function startCgiPeers(sample: Sample, folder: string): Promise<CgiPeers> {
  const [plain, home, password, port] = [
    join(folder, 'plain'),
    join(folder, 'gitolite'),
    randomUUID(),
    await freePort(),
  ];
  await setUpPlain(sample, join(plain, 'synced', 'app.git'), AS_LANDGATE);
  await setUpPlain(sample, join(plain, 'unsynced', 'app.git'), {});
  await setUpGitolite(home);
  writeFileSync(join(folder, 'users'), `admin:${password}\ncoder:${password}\n`);
  const gitPrograms = (await run('git', ['--exec-path'])).stdout.trim();
  const cgi = (prefix: string, program: string, env: Record<string, string>): string => {
    const variables = Object.entries({ ...env, PATH: process.env.PATH, GIT_HTTP_EXPORT_ALL: '' });
    return `$HTTP["url"] =^ "${prefix}/" {
      alias.url = ("${prefix}" => "${program}")
      cgi.assign = ("" => "")
      setenv.set-environment = (${variables.map(([name, value]) => `"${name}" => "${value}"`).join(', ')})
    }`;
  };
  const config = `server.bind = "127.0.0.1"
    server.port = ${port}
    server.document-root = "${plain}"
    server.modules = ("mod_auth", "mod_authn_file", "mod_alias", "mod_setenv", "mod_cgi")
    auth.backend = "plain"
    auth.backend.plain.userfile = "${join(folder, 'users')}"
    auth.require = ("/" => ("method" => "basic", "realm" => "git", "require" => "valid-user"))
    ${cgi('/plain', join(gitPrograms, 'git-http-backend'), { GIT_PROJECT_ROOT: plain })}
    ${cgi('/gitolite', '/usr/share/gitolite3/gitolite-shell', { GIT_PROJECT_ROOT: join(home, 'repositories'), GITOLITE_HTTP_HOME: home })}
  `;
  writeFileSync(join(folder, 'lighttpd.conf'), config);

  const server = spawn('/usr/sbin/lighttpd', ['-D', '-f', join(folder, 'lighttpd.conf')], { stdio: 'ignore' });
  const exited = once(server, 'exit');
  await once(server, 'spawn');
  process.on('exit', () => server.kill());
  while (!(await fetch(`http://127.0.0.1:${port}/`).catch(() => undefined))) {
    if (server.exitCode !== null) throw new Error('lighttpd did not start.');
    await sleep(20);
  }
  const remote = (user: string, prefix: string): string =>
    `http://${user}:${password}@127.0.0.1:${port}/${prefix}/app.git`;
  await sample.push(remote('admin', 'gitolite'), 'refs/heads/*');
  const stop = async (): Promise<void> => {
    server.kill();
    await exited;
  };
  return {
    httpBackend: remote('coder', 'plain/synced'),
    unsynced: remote('coder', 'plain/unsynced'),
    gitolite: remote('coder', 'gitolite'),
    stop,
  };
}
