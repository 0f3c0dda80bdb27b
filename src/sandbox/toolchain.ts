import { existsSync, readdirSync, readlinkSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin, realPaths } from './host-paths.js';

/** The user's programs, as a command with a home folder of its own needs them. */
export interface Toolchain {
  /** Host paths to make readable. Some of these may not exist. */
  paths: string[];
  env: Record<string, string>;
}

/** Version managers, whose shims look under the user's home unless a variable names their folder. */
const MANAGERS = {
  RUSTUP_HOME: '.rustup',
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  NODENV_ROOT: '.nodenv',
  VOLTA_HOME: '.volta',
  ASDF_DATA_DIR: '.asdf',
  MISE_DATA_DIR: '.local/share/mise',
};

const PATH_VARIABLES = [
  'JAVA_HOME',
  'GOROOT',
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'NODE_EXTRA_CA_CERTS',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'PIP_CERT',
];
const PLAIN_VARIABLES = /^(LANG|LC_\w+|TZ|USER|LOGNAME|RUSTUP_TOOLCHAIN|PYENV_VERSION|(https?|no)_proxy)$/i;

/** What an installation keeps beside `bin`. Not its whole folder: `~/.cargo`, for one, also holds a login. */
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'share', 'ssl', 'pyvenv.cfg'];
/** The rest of `~/.local/share` is the data of the user's applications. */
const BESIDE_LOCAL_BIN = ['lib', 'pipx/venvs', 'share/pipx/venvs', 'share/uv/python', 'share/uv/tools'];
/** These mark the root of Go, a JDK and Homebrew, which need all of their folder. */
const WHOLE_INSTALLATION = ['pkg/tool', 'lib/jvm.cfg', 'Cellar'];

export function findToolchain(hostEnv: NodeJS.ProcessEnv = process.env): Toolchain {
  const home = hostEnv.HOME ?? homedir();
  const [realHome = home] = realPaths([home]);
  const isNarrow = (path: string): boolean => !isWithin(realHome, path) && path !== '/tmp';
  const bins = realPaths((hostEnv.PATH ?? '').split(':').filter(isAbsolute));
  const linked = bins.filter(isNarrow).flatMap(linkedPrograms);
  const installed = [...new Set([...bins, ...linked])].flatMap((path) => installationOf(path, realHome));
  const named = [
    ...Object.entries(MANAGERS).map(([name, folder]) => [name, hostEnv[name] || join(home, folder)] as const),
    ...PATH_VARIABLES.map((name) => [name, hostEnv[name] ?? ''] as const),
  ].filter(([, path]) => isAbsolute(path) && realPaths([path]).some(isNarrow));
  // A proxy's address with an @ in it carries a password.
  const plain = Object.entries(hostEnv).filter(([name, value]) => PLAIN_VARIABLES.test(name) && !value?.includes('@'));
  return {
    paths: [...installed.filter(isNarrow), ...named.map(([, path]) => path)],
    env: { ...Object.fromEntries([...plain, ...named]), PATH: bins.join(':') },
  };
}

/** Where the links in a folder of programs lead: to another `bin`, or else to the one file. */
function linkedPrograms(bin: string): string[] {
  // The system's packages link only within the system's folders.
  if (bin === '/usr/bin' || bin === '/usr/sbin') return [];
  return linksIn(bin)
    .map((link) => resolve(bin, readlinkSync(link)))
    .filter((target) => !isWithin(target, bin) && existsSync(target) && isProgram(target))
    .map((target) => (basename(dirname(target)) === 'bin' ? dirname(target) : target));
}

function linksIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.filter((entry) => entry.isSymbolicLink()).map((entry) => join(folder, entry.name));
  } catch {
    // A PATH may name a file, or a folder of another user's.
    return [];
  }
}

function isProgram(path: string): boolean {
  const found = statSync(path);
  return found.isFile() && (found.mode & 0o111) !== 0;
}

function installationOf(bin: string, home: string): string[] {
  const prefix = dirname(bin);
  if (basename(bin) !== 'bin' || isWithin(home, prefix)) return [bin];
  if (prefix === join(home, '.local')) return [bin, ...BESIDE_LOCAL_BIN.map((part) => join(prefix, part))];
  if (WHOLE_INSTALLATION.some((mark) => existsSync(join(prefix, mark)))) return [prefix];
  return [bin, ...BESIDE_BIN.map((part) => join(prefix, part))];
}
