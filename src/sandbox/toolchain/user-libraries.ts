import { existsSync } from 'node:fs';
import { basename, isAbsolute, join, relative } from 'node:path';
import { pathsIn } from '../host-paths.js';
import { isNarrow, type Toolchain, type User } from './user.js';

const GEM_PARTS = ['gems', 'specifications', 'extensions', 'plugins'];

/** The libraries that interpreters find by way of the user's home. Each is added to, so a command can still install its own. */
export function userLibraries(user: User): Toolchain {
  const { env, home, data } = user;
  const usable = (paths: string[]): string[] => paths.filter((path) => isAbsolute(path) && isNarrow(path, user));
  const listed = (name: string): string[] => env[name]?.split(':') ?? [];

  const base = env.PYTHONUSERBASE || join(home, '.local');
  const pythons = ['lib', 'lib64']
    .flatMap((lib) => pathsIn(join(base, lib)))
    .filter((path) => /^(python|pypy)\d/.test(basename(path)));
  const sites = usable(pythons.map((python) => join(python, 'site-packages')));
  const ownGems = [join(home, '.gem/ruby'), join(data, 'gem/ruby')].flatMap(pathsIn);
  const gems = usable([...listed('GEM_HOME'), ...listed('GEM_PATH'), ...ownGems]).filter((folder) =>
    existsSync(join(folder, 'specifications')),
  );
  const perl = usable(listed('PERL5LIB'));

  return {
    // A folder of gems may be `~/.gem` itself, which also holds a login.
    paths: [...sites, ...perl, ...gems.flatMap((folder) => GEM_PARTS.map((part) => join(folder, part)))],
    env: {
      // The last colon stands for Ruby's own folders.
      ...(gems.length > 0 && { GEM_PATH: `${gems.join(':')}:` }),
      ...(perl.length > 0 && { PERL5LIB: perl.join(':') }),
    },
    // Unlike PYTHONPATH, such a file counts for one version of Python, and not in a virtual environment.
    homeFiles: Object.fromEntries(
      sites.map((site) => [
        join('.local', relative(base, site), 'landgate.pth'),
        `import site; site.addsitedir(${JSON.stringify(site)})\n`,
      ]),
    ),
  };
}
