import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { sandboxProblem } from '../../src/sandbox/probe.js';
import { runSandboxed } from '../../src/sandbox/run-sandboxed.js';
import { findToolchain } from '../../src/sandbox/toolchain/toolchain.js';
import { temporaryFolder, writeFiles } from '../gate/gate-rig.js';

afterEach(() => vi.unstubAllEnvs());

async function linesOf(script, sandbox = {}, env = {}) {
  const path = join(temporaryFolder(), 'output');
  const output = openSync(path, 'w');
  await runSandboxed(
    { reads: [], hides: [], binds: [], network: false, ...sandbox },
    { argv: ['/bin/sh', '-c', script], cwd: '/', env, output },
  ).finally(() => closeSync(output));
  return readFileSync(path, 'utf8').split('\n').filter(Boolean);
}

test("the user's toolchain works, and the rest of the user's files are not there", async () => {
  const home = temporaryFolder();
  const nvm = '.nvm/versions/node/v20.0.0';
  const tool = (name) => `#!/bin/sh\necho ${name}\n`;
  const personal = ['.ssh/id', '.npmrc', '.cargo/credentials.toml', '.local/share/keyrings/login', 'lib/a', 'notes/a'];
  writeFiles(home, {
    [`${nvm}/bin/pm`]: { link: '../lib/node_modules/pm/cli.js' },
    [`${nvm}/lib/node_modules/pm/cli.js`]: tool('nvm'),
    '.cargo/bin/crate': '#!/bin/sh\nexec "$RUSTUP_HOME/toolchains/crate"\n',
    '.rustup/toolchains/crate': tool('rustup'),
    '.pyenv/shims/snake': '#!/bin/sh\nexec "$PYENV_ROOT/versions/3/snake"\n',
    '.pyenv/versions/3/snake': tool('pyenv'),
    '.local/bin/linked': { link: join(home, 'apps/linked/bin/linked') },
    'apps/linked/bin/linked': '#!/bin/sh\ncat "$(dirname "$(readlink "$0")")/../lib/name"\n',
    'apps/linked/lib/name': 'linked\n',
    'bin/own': tool('own'),
    'bin/notes': { link: '../notes' },
    'bin/key': { link: '../.ssh/id' },
    ...Object.fromEntries(personal.map((path) => [path, `${path}\n`])),
  });
  const bins = [`${nvm}/bin`, '.cargo/bin', '.pyenv/shims', '.local/bin', 'bin', ''].map((bin) => join(home, bin));
  const { paths, env } = findToolchain({ HOME: home, PATH: [...bins, '.', '/', '/usr/bin', '/bin'].join(':') });

  const script = `pm; crate; snake; linked; own; cd '${home}'; cat ${personal.join(' ')} 2>/dev/null`;

  expect(await linesOf(script, { reads: paths }, env)).toEqual(['nvm', 'rustup', 'pyenv', 'linked', 'own']);
});

test('a proxy is passed on, unless its address holds a password', () => {
  const { env } = findToolchain({ HOME: '/no/home', http_proxy: 'http://proxy', HTTPS_PROXY: 'http://me:word@proxy' });

  expect(env).toEqual({ PATH: '', http_proxy: 'http://proxy' });
});

test("a command has no capabilities, and sees neither the host's processes nor its private settings", async () => {
  const script = 'grep CapEff /proc/self/status; echo /proc/[0-9]*; ls -d /etc/shadow /etc/environment 2>/dev/null';

  expect(await linesOf(script)).toEqual(['CapEff:\t0000000000000000', '/proc/1 /proc/2']);
});

test('only a writable bind can be written', async () => {
  const [read, bound, writable] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  const binds = [
    { from: bound, to: '/bound' },
    { from: writable, to: '/writable', writable: true },
  ];

  await linesOf(`touch '${read}/a' /bound/a /writable/a`, { reads: [read], binds });

  expect([read, bound, writable].map((folder) => existsSync(join(folder, 'a')))).toEqual([false, false, true]);
});

test('a folder stays hidden when it is reached by way of a link', async () => {
  const folder = temporaryFolder();
  writeFiles(folder, {
    'real/open': 'open\n',
    'real/home/token': 'token\n',
    one: { link: 'real' },
    two: { link: 'real' },
  });
  const sandbox = { reads: [join(folder, 'one')], hides: [join(folder, 'two/home')] };

  expect(await linesOf(`cd '${folder}/one'; cat open home/token 2>/dev/null`, sandbox)).toEqual(['open']);
});

test('a value cannot add to the settings of the sandbox', async () => {
  await expect(linesOf('true', {}, { A: 'a\0--share-net' })).rejects.toThrow('NUL');
});

test('a sandbox that cannot be set up is an error, not a failed command', async () => {
  await expect(linesOf('true', { binds: [{ from: '/no/such/folder', to: '/a' }] })).rejects.toThrow('/no/such/folder');
});

test('the probe finds no problem here, and names the one of a machine that forbids namespaces', async () => {
  expect(await sandboxProblem()).toBeUndefined();

  const folder = temporaryFolder();
  writeFiles(folder, { bwrap: '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1\n' });
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);

  expect(await sandboxProblem()).toContain('No permissions to create new namespace');
});
