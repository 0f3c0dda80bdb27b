import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startDesk } from '../client/desk-rig.js';
import { endsOf, enqueueTogether } from '../git-socket/queue/steered-gate.js';
import { Checkout, scratchFolder } from '../support/team.js';

const NPM = '--offline --no-audit --no-fund --no-update-notifier';
const NAMES = ['alpha', 'beta', 'gamma', 'zeta'];

test('changes that real npm installs made to one lock file all land, and npm ci passes on the result', async () => {
  const outside = scratchFolder();
  const files = Object.fromEntries(
    NAMES.flatMap((name) => [
      [`packages/${name}/package.json`, JSON.stringify({ name, version: '1.0.0' })],
      [`packages/${name}/index.js`, `module.exports = '${name}';`],
    ]),
  );
  const manifest = { name: 'app', dependencies: { zeta: 'file:packages/zeta' } };
  // It must see nothing of the machine, at a landing and in a sync alike.
  const run = `test ! -e '${outside}' && npm install --package-lock-only ${NPM}`;
  const { team, work, start, submit, sync } = await startDesk({
    files: { ...files, '.gitignore': 'node_modules\n', 'package.json': `${JSON.stringify(manifest, null, 2)}\n` },
    gate: { sandbox: 'bwrap', network: false },
    project: {
      merges: [
        { paths: ['package.json'], with: 'union' },
        { paths: ['package-lock.json'], with: 'regenerate', run },
      ],
    },
  });
  const npm = (checkout: Checkout, command: string) => checkout.script(`npm ${command} ${NPM} --cache "$1"`, outside);
  async function install(what: string) {
    await start();
    await npm(work, `install ${what}`);
    return submit({ message: `Install ${what}` });
  }
  await team.land(await team.approve(await install('')));
  const [alpha, beta] = [await install('./packages/alpha'), await install('--save-dev ./packages/beta')];
  await install('./packages/gamma');
  const plain = await team.bare.attempt('merge-tree', '--write-tree', '--name-only', alpha.commit, beta.commit);
  expect(plain.stdout).toContain('Merge conflict in package-lock.json');

  const landings = await enqueueTogether(team, [await team.approve(alpha), await team.approve(beta)]);
  expect(await endsOf(team, landings)).toEqual(['landed', 'landed']);
  expect((await sync()).combined.map(({ path }) => path)).toEqual(['package.json', 'package-lock.json']);
  await team.land(await team.approve(await submit()));

  const result = new Checkout(join(team.root, 'result'));
  await team.bare.git('clone', '--quiet', '.', result.folder);
  await npm(result, 'ci');
  expect(await result.script('node -p "process.argv.slice(1).map(require).join()" "$@"', ...NAMES)).toBe(NAMES.join());
}, 120_000);
