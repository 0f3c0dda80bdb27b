import { execFileSync } from 'node:child_process';
import { constants, copyFileSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { startLaunchingTeam } from '../agents/launching-team.js';
import { gateRig, temporaryFolder, writeFiles } from '../gate/gate-rig.js';

afterEach(() => vi.unstubAllEnvs());

const whereIs = (name: string): string =>
  realpathSync(execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim());
const [MISE, BWRAP] = [whereIs('mise'), whereIs('bwrap')];

/** Gives the service a new user's home, and returns it. */
function becomeUser(files: object, bins: string[]): string {
  const home = realpathSync(temporaryFolder());
  writeFiles(home, { 'tools/bwrap': { link: BWRAP }, ...files });
  vi.stubEnv('HOME', home);
  for (const name of ['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_CACHE_HOME', 'XDG_STATE_HOME'])
    vi.stubEnv(name, undefined);
  vi.stubEnv('PATH', [...[...bins, 'tools'].map((bin) => join(home, bin)), '/usr/bin', '/bin'].join(':'));
  return home;
}

test('a suite drives Chromium in the sandbox', async () => {
  const rig = gateRig('bwrap', {
    'page.html': '<p></p><script>document.querySelector("p").textContent = 6 * 7</script>',
    'page.test.mjs': `import { match } from 'node:assert';
      import { execFileSync } from 'node:child_process';
      import { test } from 'node:test';
      const flags = ['--headless', '--disable-gpu', '--dump-dom', ...(process.getuid() === 0 ? ['--no-sandbox'] : [])];
      test('the script runs', () => match(String(execFileSync('chromium', [...flags, 'page.html'])), /<p>42</));`,
  });

  const outcome = await rig.run({ run: 'node --test --test-reporter=tap page.test.mjs', network: false });

  expect(outcome.printed, outcome.log).toContain('# pass 1');
});

describe('pip install --user', () => {
  const wheelOf = (name: string) => ({
    [`${name}/${name}.py`]: `def main(): print("${name} ran")\n`,
    [`${name}/${name}-1.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1\n`,
    [`${name}/${name}-1.dist-info/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${name}/${name}-1.dist-info/entry_points.txt`]: `[console_scripts]\n${name} = ${name}:main\n`,
    [`${name}/${name}-1.dist-info/RECORD`]: '',
  });
  const install = (name: string): string =>
    `(cd ${name} && python3 -m zipfile -c ../${name}-1-py3-none-any.whl *) && PIP_BREAK_SYSTEM_PACKAGES=1 ` +
    `python3 -m pip install -q --user --no-index --disable-pip-version-check ${name}-1-py3-none-any.whl 2>/dev/null`;

  test.each(['bwrap', 'none'])(
    'with the sandbox %s, a suite uses what it installed, and a step can install more',
    async (sandbox) => {
      const home = becomeUser(wheelOf('linter'), ['.local/bin']);
      execFileSync('sh', ['-c', install('linter')], { cwd: home });
      const rig = gateRig(sandbox, {
        'test_it.py': 'import linter\ndef test_it(): assert linter.main\n',
        ...wheelOf('extra'),
      });
      const run = `set -e; linter; python3 -m pytest -q test_it.py; ${install('extra')}; ~/.local/bin/extra
      python3 -m venv --without-pip venv; ! venv/bin/python -c 'import linter' 2>/dev/null`;

      const outcome = await rig.run(run);

      expect(outcome, outcome.log).toMatchObject({
        state: 'green',
        printed: expect.arrayContaining(['linter ran', expect.stringMatching(/^1 passed/), 'extra ran']),
      });
    },
  );
});

describe('mise', () => {
  const SHIMS = '.local/share/mise/shims';
  const GLOBAL = '.config/mise/config.toml';
  const choose = (version: string): string => `[tools]\nnode = "${version}"\n`;
  const WHICH = `node -p 'process.execPath.split("/").at(-3)'`;
  // No name is looked up, whatever the machine can reach.
  const offline = { network: false, env: { MISE_OFFLINE: '1' } };

  /** A user with two versions of Node linked into mise, and a third, the system's, further along the PATH. */
  function miseUser(files: object, bins = [SHIMS]): string {
    const home = becomeUser({ 'tools/mise': { link: MISE }, 'system/bin/node': { link: process.execPath } }, [
      ...bins,
      'system/bin',
    ]);
    const mise = (...args: string[]) =>
      execFileSync(MISE, args, { cwd: home, env: { ...process.env, MISE_OFFLINE: '1' }, stdio: 'pipe' });
    for (const version of ['101', '102']) {
      const node = join(home, 'builds', version, 'bin/node');
      mkdirSync(dirname(node), { recursive: true });
      if (version === '101') copyFileSync(process.execPath, node, constants.COPYFILE_FICLONE);
      else writeFiles(dirname(node), { node: '#!/bin/sh\necho 102\n' });
      // A build such as conda's finds its libraries beside it.
      writeFiles(home, { [`builds/${version}/lib`]: { link: join(process.execPath, '../../lib') } });
      mise('link', `node@${version}.0.0`, join(home, 'builds', version));
    }
    mise('reshim');
    writeFiles(home, files);
    return home;
  }

  test("a suite runs on the user's default version, and finds none of the secrets that are written beside it", async () => {
    const secrets = '[env]\nTOKEN = "hush"\n[settings]\ngithub_token = "hush"\n';
    const home = miseUser({
      [GLOBAL]: `[tools]\nnode = { version = "101", install_env = { A = "hush" } }\n${secrets}`,
    });
    const rig = gateRig('bwrap', {
      'it.test.mjs': `import { match } from 'node:assert'; import { test } from 'node:test';
        test('the version', () => match(process.execPath, /builds.101/));`,
    });
    const run = `node --test --test-reporter=tap it.test.mjs && ! mise env | grep hush && ! grep -rqs hush ~ '${home}/.config'`;

    const outcome = await rig.run({ run, ...offline });

    expect(outcome, outcome.log).toMatchObject({ state: 'green', printed: expect.arrayContaining(['# pass 1']) });
  });

  test.each([
    ['~/.tool-versions', { '.tool-versions': 'node 102\n' }, {}],
    ['conf.d', { '.config/mise/conf.d/node.toml': choose('102') }, {}],
    ["the commit's mise.toml", { [GLOBAL]: choose('101') }, { 'mise.toml': choose('102') }],
    [
      "the commit's .nvmrc",
      { [GLOBAL]: `${choose('101')}[settings]\nidiomatic_version_file_enable_tools = ["node"]\n` },
      { '.nvmrc': '102\n' },
    ],
  ])('the version is that of %s', async (_, own, committed) => {
    miseUser(own);

    expect((await gateRig('bwrap', committed).run({ run: WHICH, ...offline })).printed).toEqual(['102']);
  });

  test.each([
    ['through a shim', ['.local/share/mise/installs/node/101/bin', SHIMS], undefined],
    ['in a shell that mise keeps up', ['.local/share/mise/installs/node/101/bin'], 'bash'],
    ['in such a shell, with no version chosen there', [], 'bash'],
  ])("the commit's choice holds for a service that was started %s", async (_, bins, shell) => {
    miseUser({}, bins);
    vi.stubEnv('MISE_SHELL', shell);
    if (bins.length === 0) vi.stubEnv('PATH', `/usr/bin:${process.env.PATH}`);

    const outcome = await gateRig('bwrap', { 'mise.toml': choose('102') }).run({ run: WHICH, ...offline });

    expect(outcome.printed).toEqual(['102']);
  });

  test("a chosen version that is not installed fails the step, and the system's runs only where none is chosen", async () => {
    miseUser({});
    const rig = gateRig('bwrap', {
      'new/mise.toml': `${choose('103')}[settings]\nnot_found_auto_install = false\n`,
      'snake/mise.toml': '[tools]\npython = "3.99"\n',
    });
    const refused = { state: 'red', logTail: expect.stringContaining('a version that mise has not installed') };

    expect(await rig.run({ run: 'cd new; node -v', ...offline })).toMatchObject(refused);
    expect(await rig.run({ run: 'cd snake; python3 -V', ...offline })).toMatchObject(refused);
    expect(await rig.run({ run: 'cd snake; node -v', ...offline })).toMatchObject({
      state: 'green',
      printed: expect.arrayContaining([process.version]),
    });
  });

  test("an agent's run gets the chosen version too", async () => {
    const team = await startLaunchingTeam();
    miseUser({ [GLOBAL]: choose('102') });
    team.program({ coder: { command: 'echo "found $(MISE_OFFLINE=1 node -v)"' } });

    expect((await team.finish('coder')).log).toContain('found 102');
  });
});
