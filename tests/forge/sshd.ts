import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { freePort } from '../../scripts/free-port.js';
import { PATIENCE } from './upstream.js';

/** OpenSSH's server on loopback, for the current user and with keys of its own. It stops when the test ends. */
export async function startSshd(folder: string) {
  mkdirSync(folder);
  const at = (name: string) => join(folder, name);
  const port = await freePort();

  function newKey(name: string) {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at(name)]);
    const options = ['IdentitiesOnly=yes', 'BatchMode=yes', `UserKnownHostsFile=${at('known_hosts')}`];
    const ssh = ['ssh', '-F', '/dev/null', '-p', `${port}`, '-i', at(name), ...options.map((option) => `-o${option}`)];
    return { file: at(`${name}.pub`), ssh };
  }

  writeFileSync(at('known_hosts'), `[127.0.0.1]:${port} ${readFileSync(newKey('host').file, 'utf8')}`);
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${at('host')}`,
    `AuthorizedKeysFile ${at('authorized_keys')}`,
    'AuthenticationMethods publickey',
    'AcceptEnv GIT_PROTOCOL',
    'PidFile none',
    // The temporary folder is writable by all.
    'StrictModes no',
  ];
  writeFileSync(at('sshd_config'), `${settings.join('\n')}\n`);
  // As root it needs the empty folder that its service unit would make.
  if (userInfo().uid === 0) mkdirSync('/run/sshd', { recursive: true });

  const child = spawn('/usr/sbin/sshd', ['-D', '-e', '-f', at('sshd_config')]);
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
  });
  await expect.poll(() => log, PATIENCE).toContain('Server listening');

  return {
    host: `${userInfo().username}@127.0.0.1`,
    newKey,
    allow: (line: string) => appendFileSync(at('authorized_keys'), `${line.trim()}\n`),
  };
}
