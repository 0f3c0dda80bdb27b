import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { isWithin } from '../../src/sandbox/host-paths.js';
import { systemFolders } from '../../src/sandbox/system-folders.js';
import { findToolchain, furnishHome } from '../../src/sandbox/toolchain/toolchain.js';
import { temporaryFolder, writeFiles } from '../gate/gate-rig.js';

/** Those of the files that lie in one of the paths. */
function shown(folder: string, files: object, paths: string[]): string[] {
  return Object.keys(files).filter((file) => paths.some((path) => isWithin(join(folder, file), path)));
}

test("programs' settings in /etc are shown, without logins, services' settings or what only some may read", () => {
  const etc = temporaryFolder();
  const open = { 'chromium.d/flags': '', 'php/mods/json.ini': '', 'php/conf.d/json.ini': { link: '../mods/json.ini' } };
  const closed = {
    'php/conf.d/licence.ini': '',
    'php/conf.d/to-licence.ini': { link: 'licence.ini' },
    'php/conf.d/to-npmrc.ini': { link: '../../npmrc' },
    'php/keys/key': '',
    npmrc: '',
    'pip.conf': '',
    'redis/redis.conf': '',
  };
  writeFiles(etc, { ...open, ...closed });
  for (const path of readdirSync(etc, { recursive: true, encoding: 'utf8' })) chmodSync(join(etc, path), 0o755);
  chmodSync(join(etc, 'php/conf.d/licence.ini'), 0o640);
  chmodSync(join(etc, 'php/keys'), 0o750);

  const paths = systemFolders(etc);

  expect(shown(etc, { ...open, ...closed }, paths)).toEqual(Object.keys(open));
  expect(paths).toContain(join(etc, 'chromium.d'));
});

test("the libraries of the user's tools are shown, and the logins beside them are not", () => {
  const home = temporaryFolder();
  const open = {
    '.local/lib/python3.11/site-packages/a.py': '',
    '.gem/gems/a/a.rb': '',
    '.gem/specifications/a.gemspec': '',
    '.local/share/gem/ruby/3.1.0/specifications/b.gemspec': '',
    'perl5/lib/perl5/A.pm': '',
    '.bun/install/global/node_modules/tool/cli.js': '#!/bin/sh\n',
    '.bun/install/global/node_modules/dependency/index.js': '',
    '.bun/bin/tool': { link: '../install/global/node_modules/tool/cli.js' },
    '.composer/vendor/bin/tool': '',
    '.composer/vendor/composer/installed.json': '',
  };
  const closed = {
    '.gem/credentials': '',
    '.local/share/gem/credentials': '',
    '.composer/auth.json': '',
    '.pypirc': '',
  };
  writeFiles(home, { ...open, ...closed });

  const { paths, env } = findToolchain({
    HOME: home,
    PATH: `${home}/.bun/bin:${home}/.composer/vendor/bin`,
    GEM_HOME: `${home}/.gem`,
    PERL5LIB: `${home}/perl5/lib/perl5:${home}:lib`,
  });

  expect(shown(home, { ...open, ...closed }, paths)).toEqual(Object.keys(open));
  expect(env).toMatchObject({
    GEM_PATH: `${home}/.gem:${home}/.local/share/gem/ruby/3.1.0:`,
    PERL5LIB: `${home}/perl5/lib/perl5`,
  });
});

test('asdf gets the default versions and the setting that makes .nvmrc count, and nothing else of those files', () => {
  const home = temporaryFolder();
  writeFiles(home, {
    '.asdf/shims/node': '',
    '.tool-versions': '# private\r\nnodejs  22.1.0 system # private\r\n',
    '.asdfrc': 'post_nodejs = private\nlegacy_version_file = yes\n',
  });

  expect(findToolchain({ HOME: home }).homeFiles).toEqual({
    '.tool-versions': 'nodejs 22.1.0 system\n',
    '.asdfrc': 'legacy_version_file = yes\n',
  });
});

test('settings of mise that cannot be read are an error, which does not quote them', () => {
  const home = temporaryFolder();
  writeFiles(home, { '.local/share/mise/shims/node': '', '.config/mise/config.toml': '[env]\nKEY = private\n' });

  expect(() => findToolchain({ HOME: home })).toThrow(/config.toml is not valid TOML. Mend its line 2.$/);
});

test('shims go ahead of the version that started the service, but only where the checkout may choose', () => {
  const home = temporaryFolder();
  writeFiles(home, { '.nodenv/shims/node': '', '.nodenv/versions/20/bin/node': '' });
  const env = { HOME: home, PATH: `${home}/.nodenv/versions/20/bin:${home}/.nodenv/shims`, NODENV_VERSION: '20' };
  const first = (found: Record<string, string>) => relative(home, found.PATH?.split(':')[0] ?? '');

  const choosing = findToolchain(env, { home: '/home', checkout: '/checkout' }).env;

  expect(first(choosing)).toBe('.nodenv/shims');
  expect(choosing).not.toHaveProperty('NODENV_VERSION');
  expect(first(findToolchain(env).env)).toBe('.nodenv/versions/20/bin');
});

test('a home is never furnished through a link that a cache brought', () => {
  const [home, outside] = [temporaryFolder(), temporaryFolder()];
  writeFiles(outside, { file: 'kept' });
  writeFiles(home, { folder: { link: outside }, file: { link: join(outside, 'file') } });

  furnishHome(home, { paths: [], env: {}, homeFiles: { 'folder/file': 'a', file: 'b' } });

  const texts = [join(outside, 'file'), join(home, 'folder/file'), join(home, 'file')].map((path) =>
    readFileSync(path, 'utf8'),
  );
  expect(texts).toEqual(['kept', 'a', 'b']);
});
