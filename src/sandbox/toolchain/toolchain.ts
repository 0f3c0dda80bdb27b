import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { realPaths } from '../host-paths.js';
import { asdfChoices, miseChoices } from './chosen-versions.js';
import { installationOf, linkedPrograms } from './installations.js';
import { findMise, GUARDS, miseGuards } from './mise-guards.js';
import { isNarrow, type Toolchain, type User, userOf } from './user.js';
import { userLibraries } from './user-libraries.js';
import { findManagers, linkedVersions, type Manager, shimsFirst } from './version-managers.js';

/** The places, as the command sees them, of a command that runs a checkout's code and so lets it choose versions. */
export interface Workplace {
  home: string;
  checkout: string;
}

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
const PLAIN_VARIABLES = /^(LANG|LC_\w+|TZ|USER|LOGNAME|(https?|no)_proxy)$/i;
/** Not NODENV_VERSION, which nodenv sets by itself as it starts the service. */
const CHOOSING_VARIABLES = /^(RUSTUP_TOOLCHAIN|(PYENV|RBENV|GOENV|JENV|(MISE|ASDF)_\w+)_VERSION|MISE_ENV)$/;

export function findToolchain(hostEnv: NodeJS.ProcessEnv = process.env, workplace?: Workplace): Toolchain {
  const user = userOf(hostEnv);
  const managers = findManagers(user);
  const path = (hostEnv.PATH ?? '').split(':').filter(isAbsolute);
  const bins = realPaths(workplace ? shimsFirst(path, managers, user) : path);
  const parts = [
    programsIn(bins, user),
    variablesOf(user),
    userLibraries(user),
    ...managers.map((manager) => managed(manager, user)),
    workplace ? miseIn(workplace, bins, managers) : {},
  ];
  return {
    paths: [...new Set(parts.flatMap(({ paths = [] }) => paths))].filter((each) => isNarrow(each, user)),
    env: Object.assign({}, ...parts.map(({ env }) => env)),
    homeFiles: Object.assign({}, ...parts.map(({ homeFiles }) => homeFiles)),
  };
}

/** The home may hold a cache, with whatever an earlier command left there. What is in the way goes, unfollowed. */
export function furnishHome(home: string, { homeFiles }: Toolchain): void {
  for (const [path, text] of Object.entries(homeFiles)) {
    let place = home;
    for (const part of path.split('/')) {
      if (!lstatSync(place, { throwIfNoEntry: false })?.isDirectory()) {
        rmSync(place, { force: true });
        mkdirSync(place);
      }
      place = join(place, part);
    }
    rmSync(place, { force: true, recursive: true });
    writeFileSync(place, text, { mode: text.startsWith('#!') ? 0o700 : 0o600 });
  }
}

function programsIn(bins: string[], user: User): Partial<Toolchain> {
  const linked = bins.filter((bin) => isNarrow(bin, user)).flatMap(linkedPrograms);
  const paths = [...new Set([...bins, ...linked])].flatMap((path) => installationOf(path, user.realHome));
  return { paths, env: { PATH: bins.join(':') } };
}

function variablesOf(user: User): Partial<Toolchain> {
  const set = Object.entries(user.env).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, value] as const],
  );
  const named = set.filter(([name, path]) => PATH_VARIABLES.includes(name) && isAbsolute(path) && isNarrow(path, user));
  // A proxy's address with an @ in it carries a password.
  const plain = set.filter(
    ([name, value]) => CHOOSING_VARIABLES.test(name) || (PLAIN_VARIABLES.test(name) && !value.includes('@')),
  );
  return { paths: named.map(([, path]) => path), env: Object.fromEntries([...plain, ...named]) };
}

function managed(manager: Manager, user: User): Toolchain {
  const { variable, root } = manager;
  // The others keep the user's default version in their own folder.
  const choices = { MISE_DATA_DIR: miseChoices, ASDF_DATA_DIR: asdfChoices }[variable];
  return {
    paths: [root, ...linkedVersions(manager, user)],
    env: { [variable]: root },
    homeFiles: choices?.(user) ?? {},
  };
}

function miseIn({ home, checkout }: Workplace, bins: string[], managers: Manager[]): Partial<Toolchain> {
  const [shims = ''] = realPaths(
    managers.flatMap(({ variable, shims }) => (variable === 'MISE_DATA_DIR' && shims) || []),
  );
  const after = bins.indexOf(shims) + 1;
  const mise = after > 0 && findMise(bins, shims);
  if (!mise) return {};
  return {
    env: {
      PATH: [...bins.slice(0, after), join(home, GUARDS), ...bins.slice(after)].join(':'),
      MISE_TRUSTED_CONFIG_PATHS: checkout,
    },
    homeFiles: miseGuards(mise, shims, bins.slice(after)),
  };
}
