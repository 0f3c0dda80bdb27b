import { existsSync, readlinkSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { entriesIn, isWithin, realPaths } from '../host-paths.js';

/** What an installation keeps beside `bin`. Not its whole folder: `~/.cargo`, for one, also holds a login. */
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'share', 'ssl', 'pyvenv.cfg'];
/** The rest of `~/.local/share` is the data of the user's applications. */
const BESIDE_LOCAL_BIN = ['lib', 'pipx/venvs', 'share/pipx/venvs', 'share/uv/python', 'share/uv/tools'];
/** These mark the root of Go, a JDK, Homebrew and Composer's packages, which need all of their folder. */
const WHOLE_INSTALLATION = ['pkg/tool', 'lib/jvm.cfg', 'Cellar', 'composer/installed.json'];

/** Where the links in a folder lead, as they name it. */
export function linkTargets(folder: string): string[] {
  return entriesIn(folder)
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => resolve(folder, readlinkSync(join(folder, name))))
    .filter((target) => !isWithin(target, folder));
}

/** Where the links in a folder of programs lead: into a `node_modules`, to another `bin`, or else to the one file. */
export function linkedPrograms(bin: string): string[] {
  // The system's packages link only within the system's folders.
  if (bin === '/usr/bin' || bin === '/usr/sbin') return [];
  return [...new Set(linkTargets(bin))]
    .filter((target) => existsSync(target) && isProgram(target))
    .flatMap((target) => [target, ...realPaths([target])])
    .map((target) => {
      const packages = /^.*?\/node_modules(?=\/)/.exec(target)?.[0];
      return packages ?? (basename(dirname(target)) === 'bin' ? dirname(target) : target);
    });
}

function isProgram(path: string): boolean {
  const found = statSync(path);
  return found.isFile() && (found.mode & 0o111) !== 0;
}

/** What the programs in a folder need in order to run. `home` is the user's, with its links resolved. */
export function installationOf(bin: string, home: string): string[] {
  const prefix = dirname(bin);
  if (basename(bin) !== 'bin' || isWithin(home, prefix)) return [bin];
  if (prefix === join(home, '.local')) return [bin, ...BESIDE_LOCAL_BIN.map((part) => join(prefix, part))];
  if (WHOLE_INSTALLATION.some((mark) => existsSync(join(prefix, mark)))) return [prefix];
  return [bin, ...BESIDE_BIN.map((part) => join(prefix, part))];
}
