import { isAbsolute, join } from 'node:path';
import { isWithin, pathsIn } from '../host-paths.js';
import { installationOf, linkTargets } from './installations.js';
import { isNarrow, type User } from './user.js';

/** A version manager. Its shims look under the user's home unless `variable` names its folder. */
export interface Manager {
  variable: string;
  root: string;
  /** Programs that choose a version by the current folder. */
  shims?: string;
  /** Where the versions are. */
  versions: string;
}

export function findManagers(user: User): Manager[] {
  const { env, home, data } = user;
  const known: [string, string, string, string?][] = [
    ['RUSTUP_HOME', join(home, '.rustup'), 'toolchains'],
    ['PYENV_ROOT', join(home, '.pyenv'), 'versions', 'shims'],
    ['RBENV_ROOT', join(home, '.rbenv'), 'versions', 'shims'],
    ['NODENV_ROOT', join(home, '.nodenv'), 'versions', 'shims'],
    ['GOENV_ROOT', join(home, '.goenv'), 'versions', 'shims'],
    ['JENV_ROOT', join(home, '.jenv'), 'versions', 'shims'],
    ['VOLTA_HOME', join(home, '.volta'), 'tools', 'bin'],
    ['ASDF_DATA_DIR', join(home, '.asdf'), 'installs', 'shims'],
    ['MISE_DATA_DIR', join(data, 'mise'), 'installs', 'shims'],
  ];
  return known
    .map(([variable, usual, versions, shims]) => {
      const root = env[variable] || usual;
      return { variable, root, versions: join(root, versions), shims: shims && join(root, shims) };
    })
    .filter(({ root }) => isAbsolute(root) && isNarrow(root, user));
}

/** What a manager needs of the versions that were installed elsewhere and linked in. mise and asdf have a folder a tool. */
export function linkedVersions({ variable, root, versions }: Manager, user: User): string[] {
  return (/^(MISE|ASDF)_/.test(variable) ? pathsIn(versions) : [versions])
    .flatMap(linkTargets)
    .filter((target) => !isWithin(target, root))
    .flatMap((target) => installationOf(join(target, 'bin'), user.realHome));
}

/**
 * Starting the service through a shim, or in a shell that mise keeps up, puts one version on its PATH: that of the
 * folder where it was started. With the shims ahead of it, a checkout gets the one that it chooses.
 */
export function shimsFirst(path: string[], managers: Manager[], { env }: User): string[] {
  return managers.reduce((folders, { variable, shims, versions }) => {
    const activated = variable === 'MISE_DATA_DIR' && env.MISE_SHELL !== undefined;
    const first = folders.findIndex(
      (folder) => isWithin(folder, versions) || (activated && /^\/(usr\/|s?bin$)/.test(folder)),
    );
    return shims && first >= 0 ? [...folders.slice(0, first), shims, ...folders.slice(first)] : folders;
  }, path);
}
